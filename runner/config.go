// Package runner plans an experiment, runs its agents, grades them and saves
// each run.
//
// The work has two halves. Prepare checks everything that can be checked for
// free, and Plan.Run spends the money. Run saves a run before anything else can
// fail it, and works out its figures with the code that replay uses, so that a
// recording always replays to the report that was first printed.
package runner

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// The values of settings that are left at zero.
const (
	DefaultRuns      = 5
	DefaultMaxBlocks = 100
	DefaultTimeout   = 900 * time.Second
	DefaultSeed      = 1
)

// maxRuns bounds the agent runs of one experiment.
const maxRuns = 1_000_000

// A Config describes an experiment. Each field is the flag of the same name,
// and its zero value is that flag's default.
type Config struct {
	Tasks    Tasks
	Target   Target
	Guidance Guidance
	Agents   Agents
	Design   record.Design
	Limits   Limits
	Output   Output
	Hooks    Hooks

	Sandbox string // auto, none, docker or podman
	Image   string
	// Env names the variables that the agent is given, each as NAME or NAME=value.
	Env []string
	// Shard is "I/N", or "auto/N" to take I from the cluster.
	Shard string

	// Replaced is as in setup.Options.
	Replaced []*skill.Skill
	// Spec is stored in the header, for --resume.
	Spec record.Spec
}

// ConfigOf returns the experiment that s describes.
func ConfigOf(s record.Spec) Config {
	return Config{
		Spec:   s,
		Tasks:  Tasks{Suite: s.Suite, Prompts: s.Tasks, Questions: s.Questions, Only: s.Only},
		Target: Target{Target: suites.Target{Repo: s.Repo, Ref: s.Branch, Build: s.Build, Bin: s.TargetBin}, NoBuild: s.NoBuild},
		Guidance: Guidance{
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

// Tasks says what the agent is asked. With none of these it is the skill's own
// evals, or else a general task about the target.
type Tasks struct {
	Suite     string        // a built-in name or a path
	Loaded    *suites.Suite // in place of Suite
	Prompts   []string
	Questions string // a file of prompts
	Only      []string
}

// Target overrides the suite's target.
type Target struct {
	suites.Target
	NoBuild bool
	Fresh   bool
}

// Guidance says what the conditions are. With none of these the guidance is
// the suite's, or else the target's own.
type Guidance struct {
	Skills   []string // sources; each makes a condition
	Command  string   // a generator
	Baseline string   // a source, or a git revision of the first skill
	Placebo  bool
	AA       bool
	InPrompt bool
	// Conditions stands in place of all the above but InPrompt. The first is the baseline.
	Conditions []conditions.Condition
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
	Custom []Agent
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

	Kind record.Kind // empty for KindCompare
	// Guidance returns what one run is given, in place of its condition's.
	Guidance func(task suites.Task, own []conditions.Component, seed uint64) []conditions.Component
	// Until ends a run, as completed, at the first step for which it is true.
	Until func(task record.Task, step transcript.Step) bool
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
		d.Runs, d.MaxBlocks = cmp.Or(d.Runs, DefaultRuns), 0
	}
	d.Seed = cmp.Or(d.Seed, DefaultSeed)
	d.Primary = cmp.Or(d.Primary, record.Tokens)
	d.MinEffect = cmp.Or(d.MinEffect, 0.2)
	d.Timeout = cmp.Or(d.Timeout, DefaultTimeout.Seconds())
	// Agents mostly wait for the model, but more than a few meet its rate limit.
	c.Limits.Jobs = cmp.Or(c.Limits.Jobs, min(max(runtime.NumCPU(), 2), 4))
	c.Sandbox = cmp.Or(c.Sandbox, "auto")
	c.Spec.Command = cmp.Or(c.Spec.Command, spec.Run)
	c.Hooks.Kind = cmp.Or(c.Hooks.Kind, record.KindCompare)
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
	return d.Primary.CheckEffort()
}
