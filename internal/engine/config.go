// Package engine plans an experiment and runs it. It joins the parts that do the
// work: package setup builds the environments, package schedule decides what runs
// next, and package attempt makes and saves one run.
//
// Prepare checks everything that can be checked for free, and only Plan.Run spends
// money. Package runner is the public face of this one; the commands use it
// directly, for the options that no outside caller needs.
package engine

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/attempt"
	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/setup"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// The values of settings that are left at zero.
const (
	defaultRuns      = 5
	defaultMaxBlocks = 100
	defaultMinEffect = 0.2
	defaultTimeout   = 900 // seconds
	defaultSeed      = 1
)

// maxRuns bounds the agent runs of one experiment.
const maxRuns = 1_000_000

// A Config describes an experiment. ConfigOf makes one from a Spec, and a workflow
// may then change its settings, as improve does to run a stage on some of the tasks.
type Config struct {
	// Options has the settings that this experiment uses.
	setup.Options
	// Asked is what the user asked for. It is stored for --resume, so it gets neither
	// the defaults nor a workflow's changes.
	Asked record.Spec

	// CustomAgents are the caller's own. They run beside the named agents, with each of the models.
	CustomAgents []*agent.Agent
	Shard        string // as for --shard
	// Drain, once closed, lets the running agents finish and starts no more.
	Drain <-chan struct{}
	Hooks attempt.Hooks
}

// ConfigOf returns the experiment that s describes.
func ConfigOf(s record.Spec) Config { return Config{Options: setup.Options{Spec: s}, Asked: s} }

// Budget returns the limits that --max-tokens and --max-cost set.
func (c *Config) Budget() spend.Budget { return spend.Budget{Tokens: c.MaxTokens, CostUSD: c.MaxCost} }

func (c *Config) kind() record.Kind {
	if c.Command == spec.Trigger {
		return record.KindTrigger
	}
	return record.KindCompare
}

func (c *Config) setDefaults() {
	if c.Auto {
		c.Runs = 0 // MaxBlocks depends on the tasks, and is set once they are loaded
	} else {
		c.Runs, c.MaxBlocks = cmp.Or(c.Runs, defaultRuns), 0
	}
	c.Seed = cmp.Or(c.Seed, defaultSeed)
	c.Primary = cmp.Or(c.Primary, record.Tokens)
	c.MinEffect = cmp.Or(c.MinEffect, defaultMinEffect)
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	// Agents mostly wait for the model, so even one processor serves two. More than
	// four at once tend to hit the provider's rate limit.
	c.Jobs = cmp.Or(c.Jobs, min(max(runtime.NumCPU(), 2), 4))
	c.Sandbox = cmp.Or(c.Sandbox, "auto")
}

func (c *Config) check() error {
	for _, rule := range []struct {
		broken bool
		text   string
	}{
		{c.Runs < 0 || c.Runs > maxRuns, fmt.Sprintf("--runs must be from 1 to %d, or auto", maxRuns)},
		{c.MaxBlocks < 0 || c.MaxBlocks > maxRuns, fmt.Sprintf("--max-blocks must be from 1 to %d", maxRuns)},
		{!(c.MinEffect > 0 && c.MinEffect < 1), "--min-effect must be between 0 and 100%, such as 20% or 0.2"},
		{!(c.Timeout > 0), "--timeout must be more than 0"},
		{c.Jobs < 0, "--jobs must be at least 1"},
		{!(c.MaxCost >= 0), "--max-cost must be more than 0"},
		{c.MaxTokens < 0, "--max-tokens must be more than 0"},
		{c.Auto && c.Shard != "", "--runs auto needs all results to decide when to stop, so it cannot be sharded; give --runs a number"},
	} {
		if rule.broken {
			return errors.New(rule.text)
		}
	}
	return measure.CheckEffort(c.Primary)
}
