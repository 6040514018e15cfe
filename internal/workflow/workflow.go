// Package workflow holds what the commands that build on the runner share. Each
// of those commands is a package below this one.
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
