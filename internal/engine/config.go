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

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/setup"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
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
// may then change it, as improve does to run a stage on some of the tasks.
type Config struct {
	// Spec is what the user asked for. It is stored for --resume, and is not changed
	// along with the fields below, which are what this experiment uses.
	Spec record.Spec

	Tasks    setup.Tasks
	Target   setup.Target
	Guidance setup.Guidance
	Replaced []*skill.Skill // as in setup.Options
	Agents   Agents
	Design   record.Design
	Limits   Limits
	Output   Output
	Hooks    Hooks

	Sandbox string
	Image   string
	Env     []string
	Shard   string
}

// ConfigOf returns the experiment that s describes.
func ConfigOf(s record.Spec) Config {
	return Config{
		Spec:   s,
		Tasks:  setup.Tasks{Suite: s.Suite, Prompts: s.Tasks, Questions: s.Questions, Only: s.Only},
		Target: setup.Target{Target: suites.Target{Repo: s.Repo, Ref: s.Branch, Build: s.Build, Bin: s.TargetBin}, NoBuild: s.NoBuild},
		Guidance: setup.Guidance{
			Skills: s.Skills, Command: s.GuideCmd, Baseline: s.BaselineSkill,
			Placebo: s.Placebo, AA: s.AA, InPrompt: s.Inject == "prompt",
		},
		Agents:  Agents{Names: s.Agents, Command: s.AgentCmd, Models: s.Models, Judge: s.Judge, JudgeSkill: s.JudgeSkill, Prices: s.Prices},
		Design:  spec.Design(s),
		Limits:  Limits{Jobs: s.Jobs, MaxCost: s.MaxCost, MaxTokens: s.MaxTokens},
		Output:  Output{Label: s.Label, KeepWorkspace: s.KeepWorkspace},
		Sandbox: s.Sandbox, Image: s.Image, Env: s.Env,
	}
}

// Agents says who does the tasks, and who judges them.
type Agents struct {
	Names      []string
	Command    string
	Models     []string
	Judge      string
	JudgeSkill string
	Prices     map[string]record.Price
	// Custom are agents of the caller's own. They run beside those in Names, with each of Models.
	Custom []*agent.Agent
}

// Limits bound what an experiment may use.
type Limits struct {
	Jobs      int
	MaxCost   float64 // US dollars
	MaxTokens int64
}

// Output says where the results go.
type Output struct {
	Dir string // empty for results/<suite>-<time>
	// Resume continues the experiment that Dir holds.
	Resume        bool
	Label         string
	KeepWorkspace bool
	// Within is the folder of the improvement that the experiment is a stage of.
	Within string
}

// Hooks let a caller watch an experiment, or build another kind on it. They
// may be called from several goroutines at once.
type Hooks struct {
	// Log gets a line for each step of preparation, finished run and retry.
	Log func(line string)
	// Drain, once closed, lets the running agents finish and starts no more.
	Drain <-chan struct{}

	// Guidance returns what one run is given, in place of its condition's.
	Guidance func(task suites.Task, own []conditions.Component, seed uint64) []conditions.Component
	// Until ends a run, as completed, at the first step for which it is true.
	Until func(task record.Task, step transcript.Step) bool
}

func (c *Config) kind() record.Kind {
	if c.Spec.Command == spec.Trigger {
		return record.KindTrigger
	}
	return record.KindCompare
}

func (c *Config) logf(format string, args ...any) {
	if c.Hooks.Log != nil {
		c.Hooks.Log(fmt.Sprintf(format, args...))
	}
}

func (c *Config) setDefaults() {
	d := &c.Design
	if d.Auto {
		d.Runs = 0 // MaxBlocks depends on the tasks, and is set once they are loaded
	} else {
		d.Runs, d.MaxBlocks = cmp.Or(d.Runs, defaultRuns), 0
	}
	d.Seed = cmp.Or(d.Seed, defaultSeed)
	d.Primary = cmp.Or(d.Primary, record.Tokens)
	d.MinEffect = cmp.Or(d.MinEffect, defaultMinEffect)
	d.Timeout = cmp.Or(d.Timeout, defaultTimeout)
	// Agents mostly wait for the model, so even one processor serves two. More than
	// four at once tend to hit the provider's rate limit.
	c.Limits.Jobs = cmp.Or(c.Limits.Jobs, min(max(runtime.NumCPU(), 2), 4))
	c.Sandbox = cmp.Or(c.Sandbox, "auto")
}

func (c *Config) check() error {
	d := c.Design
	for _, rule := range []struct {
		broken bool
		text   string
	}{
		{d.Runs < 0 || d.Runs > maxRuns, fmt.Sprintf("--runs must be from 1 to %d, or auto", maxRuns)},
		{d.MaxBlocks < 0 || d.MaxBlocks > maxRuns, fmt.Sprintf("--max-blocks must be from 1 to %d", maxRuns)},
		{!(d.MinEffect > 0 && d.MinEffect < 1), "--min-effect must be between 0 and 100%, such as 20% or 0.2"},
		{!(d.Timeout > 0), "--timeout must be more than 0"},
		{c.Limits.Jobs < 0, "--jobs must be at least 1"},
		{!(c.Limits.MaxCost >= 0), "--max-cost must be more than 0"},
		{c.Limits.MaxTokens < 0, "--max-tokens must be more than 0"},
		{d.Auto && c.Shard != "", "--runs auto needs all results to decide when to stop, so it cannot be sharded; give --runs a number"},
	} {
		if rule.broken {
			return errors.New(rule.text)
		}
	}
	return measure.CheckEffort(d.Primary)
}
