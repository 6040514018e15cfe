// Package workflow holds what the commands that run agents share, above all the
// reading of a stored Spec for --resume. The commands that are built on an ordinary
// experiment are the packages below this one.
//
// A results folder may come from anyone, so its risky settings are used only if
// this user has run them before, or agrees to them.
package workflow

import (
	"cmp"

	"github.com/bench/bench/internal/setup"
	"github.com/bench/bench/runner"
)

// SetupOptions returns the part of c that setting up takes, for work that needs
// the tasks' environments and no agent.
func SetupOptions(c runner.Config) setup.Options {
	return setup.Options{
		Tasks: setup.Tasks(c.Tasks), Target: setup.Target(c.Target), Guidance: setup.Guidance(c.Guidance),
		Sandbox: c.Sandbox, Image: c.Image, Env: c.Env, Results: cmp.Or(c.Output.Within, c.Output.Dir), Log: c.Hooks.Log,
	}
}
