package main

import (
	"github.com/spf13/pflag"

	"github.com/bench/bench/record"
	"github.com/bench/bench/runner"
)

// runFlags are the flags of the commands that run agents, in groups that each
// command can pick from.
type runFlags struct {
	config runner.Config
	output outputFlags
	resume string
	html   bool
	dryRun bool
	yes    bool
}

func (r *runFlags) taskFlags(f *pflag.FlagSet) {
	t := &r.config.Tasks
	f.StringVar(&t.Suite, "suite", "", "a built-in `name` (fd, ripgrep, bat, demo) or a path")
	f.StringArrayVar(&t.Prompts, "task", nil, "a `prompt`, as a task with no checks; repeatable")
	f.StringVar(&t.Questions, "questions", "", "a `file` of such prompts")
	f.StringSliceVar(&t.Only, "only", nil, "run only the tasks with these `names`")
}

func (r *runFlags) targetFlags(f *pflag.FlagSet) {
	t := &r.config.Target
	f.StringVar(&t.Repo, "repo", "", "the `URL` or path of the repository to work in")
	f.StringVar(&t.Ref, "branch", "", "its branch, tag or commit (`ref`)")
	f.StringVar(&t.Bin, "target-bin", "", "the `name` of its program, put first on PATH")
	f.StringVar(&t.Build, "build", "", "its build `command` (default: Cargo, Go, npm or Make)")
	f.BoolVar(&t.NoBuild, "no-build", false, "do not build it")
	f.BoolVar(&t.Fresh, "fresh", false, "clone and build it again, not from the cache")
}

func (r *runFlags) guidanceFlags(f *pflag.FlagSet) {
	g := &r.config.Guidance
	f.StringArrayVar(&g.Skills, "skill", nil, "the guidance's `source`: a path, git URL or owner/repo; repeat it for more conditions")
	f.StringVar(&g.Command, "guide-cmd", "", "a `command` that makes the guidance from the built target")
	f.StringVar(&g.Baseline, "baseline-skill", "", "compare with an older version: a `source` or a git revision")
	f.BoolVar(&g.Placebo, "placebo", false, "add a condition with neutral text of the same length")
	f.BoolVar(&g.AA, "aa", false, "run the baseline against itself, to show the noise")
	f.Var(injectValue(&g.InPrompt), "inject", "`where` the guidance goes: native, or prompt (default native)")
}

func (r *runFlags) agentFlags(f *pflag.FlagSet) {
	a := &r.config.Agents
	f.StringSliceVar(&a.Names, "agent", nil, "`names`: claude, codex, gemini, opencode, agy, acp, api or demo (default: the first installed)")
	f.StringVar(&a.Command, "agent-cmd", "", "a `command` that reads the prompt and prints a supported stream, or that speaks ACP")
	f.StringSliceVar(&a.Models, "model", nil, "the models' `names`; provider/model for the api agent")
	f.StringVar(&a.Judge, "judge", "", "the `name` of a model or agent that judges criteria in prose")
	f.StringVar(&a.JudgeSkill, "judge-skill", "", "the `source` of a skill for the judge")
	f.Var(pricesValue(&a.Prices), "price", priceUsage)
	f.StringArrayVar(&r.config.Env, "env", nil, "pass the variable `NAME`, or NAME=value, to the agent; repeatable")
}

func (r *runFlags) designFlags(f *pflag.FlagSet) {
	d := &r.config.Design
	f.Var(runsValue(d), "runs", "runs per task and condition: a `number`, or auto to stop once the answer is settled (default 5)")
	f.Var(countValue(&d.MaxBlocks), "max-blocks", "under auto, the greatest `number` of blocks in all (default 100, or two for each task)")
	f.StringVar((*string)(&d.Primary), "primary", string(record.Tokens), "the `metric` of effort that the verdict rests on")
	f.Var(shareValue(&d.MinEffect), "min-effect", "the smallest `share` of effort that matters (default 20%)")
	f.Var(countValue(&d.Seed), "seed", "the `number` that fixes the order of the runs (default 1)")
}

func (r *runFlags) runningFlags(f *pflag.FlagSet) {
	c := &r.config
	f.Var(countValue(&c.Limits.Jobs), "jobs", "the `number` of agents at once (default 2 to 4, by processors)")
	f.Var(secondsValue(&c.Design.Timeout), "timeout", "each agent's `time`, in seconds or as 15m (default 900)")
	f.Var(dollarsValue(&c.Limits.MaxCost), "max-cost", "start no further block past this many US `dollars`")
	f.Var(countValue(&c.Limits.MaxTokens), "max-tokens", "start no further block past this `number` of tokens")
	f.StringVar(&c.Sandbox, "sandbox", "auto", "its `kind`: auto, docker, podman or none")
	f.StringVar(&c.Image, "image", "", "the container's `image`")
	f.BoolVar(&r.dryRun, "dry-run", false, "check everything, print the tasks and the plan; call no model")
	f.BoolVarP(&r.yes, "yes", "y", false, "do not ask before over 50 paid runs, or a remote skill")
}

func (r *runFlags) resultFlags(f *pflag.FlagSet) {
	o := &r.config.Output
	r.output.register(f)
	f.BoolVar(&r.html, "html", false, "also write report.html into the results folder")
	f.StringVar(&o.Dir, "out", "", "the results `folder` (default results/<suite>-<time>)")
	f.StringVar(&r.resume, "resume", "", "continue the experiment in this `folder`")
	f.StringVar(&r.config.Shard, "shard", "", "run share `I/N` of the blocks; auto/N in a cluster job")
	f.StringVar(&o.Label, "label", "", "a `name` by which 'bench list' can group experiments")
	f.BoolVar(&o.KeepWorkspace, "keep-workspace", false, "keep each run's workspace in the results folder")
}

// otherNames accepts skill-optimizer's names for some flags.
func otherNames(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	switch name {
	case "trials":
		return "runs"
	case "concurrency":
		return "jobs"
	case "models":
		return "model"
	}
	return pflag.NormalizedName(name)
}
