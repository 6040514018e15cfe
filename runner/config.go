package runner

import (
	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/engine"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// A Config describes an experiment. Each field is a flag of bench run, and its zero
// value is that flag's default.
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
}

// Tasks says what the agent is asked. If it is empty, the tasks are the
// skill's own evals, or else a general task about the target.
type Tasks struct {
	Suite     string        // a built-in name or a path
	Loaded    *suites.Suite // in place of Suite
	Prompts   []string
	Questions string // a file of prompts
	Only      []string
}

// Target overrides the suite's target.
type Target struct {
	Repo, Ref, Build, Bin string

	NoBuild bool
	Fresh   bool
}

// Guidance says what the conditions are. If it is empty, the guidance is
// the suite's, or else the target's own.
type Guidance struct {
	Skills   []string // sources; each makes a condition
	Command  string   // a command that makes the guidance from the built target
	Baseline string   // a source, or a git revision of the first skill
	Placebo  bool
	AA       bool
	InPrompt bool
	// Conditions replaces all the fields above except InPrompt. The first is the baseline.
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
	// Resume continues the experiment that Dir holds, which the rest of the Config
	// must describe as it did before. It may ask for more runs.
	Resume        bool
	Label         string
	KeepWorkspace bool
}

// Hooks let a caller watch an experiment and stop it.
type Hooks struct {
	// Log gets a line for each step of preparation, finished run and retry. It may
	// be called from several goroutines at once.
	Log func(line string)
	// Drain, once closed, lets the running agents finish and starts no more.
	Drain <-chan struct{}
}

// spec returns the settings that flags could have given, so that "bench --resume"
// can continue the experiment.
func (c Config) spec() record.Spec {
	t, g, a, d := c.Tasks, c.Guidance, c.Agents, c.Design
	s := record.Spec{
		Command: spec.Run,
		Suite:   t.Suite, Tasks: t.Prompts, Questions: t.Questions, Only: t.Only,
		Skills: g.Skills, GuideCmd: g.Command, BaselineSkill: g.Baseline, Placebo: g.Placebo, AA: g.AA,
		Repo: c.Target.Repo, Branch: c.Target.Ref, TargetBin: c.Target.Bin, Build: c.Target.Build, NoBuild: c.Target.NoBuild,
		Agents: a.Names, AgentCmd: a.Command, Models: a.Models, Judge: a.Judge, JudgeSkill: a.JudgeSkill, Prices: a.Prices,
		Runs: d.Runs, Auto: d.Auto, MaxBlocks: d.MaxBlocks, Primary: d.Primary, MinEffect: d.MinEffect, Seed: d.Seed, Timeout: d.Timeout,
		Jobs: c.Limits.Jobs, MaxCost: c.Limits.MaxCost, MaxTokens: c.Limits.MaxTokens,
		Env: c.Env, Sandbox: c.Sandbox, Image: c.Image, Label: c.Output.Label, KeepWorkspace: c.Output.KeepWorkspace,
	}
	if t.Loaded != nil {
		s.Suite = t.Loaded.Origin.Source
	}
	if g.InPrompt {
		s.Inject = "prompt"
	}
	return s
}

// engineConfig returns the Spec's experiment, with the fields that a Spec cannot hold.
func (c Config) engineConfig() (engine.Config, error) {
	cfg := engine.ConfigOf(c.spec())
	cfg.Loaded, cfg.Conditions, cfg.Fresh = c.Tasks.Loaded, c.Guidance.Conditions, c.Target.Fresh
	cfg.Dir, cfg.Resume, cfg.Shard = c.Output.Dir, c.Output.Resume, c.Shard
	cfg.Log, cfg.Drain = c.Hooks.Log, c.Hooks.Drain
	for _, custom := range c.Agents.Custom {
		a, err := adoptAgent(custom)
		if err != nil {
			return cfg, err
		}
		cfg.CustomAgents = append(cfg.CustomAgents, a)
	}
	return cfg, nil
}
