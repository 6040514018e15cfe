package main

import (
	"github.com/spf13/pflag"

	"github.com/bench/bench/record"
)

// runFlags are the flags of the commands that run agents, in groups that each
// command can pick from.
type runFlags struct {
	spec record.Spec

	// The rest hold for one call, and are not stored.
	output outputFlags
	out    string
	resume string
	shard  string
	fresh  bool
	dryRun bool
	yes    bool
}

func (r *runFlags) taskFlags(f *pflag.FlagSet) {
	s := &r.spec
	f.StringVar(&s.Suite, "suite", "", "a built-in `name` (fd, ripgrep, bat, demo) or a path")
	f.StringArrayVar(&s.Tasks, "task", nil, "a `prompt`, as a task with no checks; repeatable")
	f.StringVar(&s.Questions, "questions", "", "a `file` of such prompts")
	f.StringSliceVar(&s.Only, "only", nil, "run only the tasks with these `names`")
}

func (r *runFlags) targetFlags(f *pflag.FlagSet) {
	s := &r.spec
	f.StringVar(&s.Repo, "repo", "", "the `URL` or path of the repository to work in")
	f.StringVar(&s.Branch, "branch", "", "its branch, tag or commit (`ref`)")
	f.StringVar(&s.TargetBin, "target-bin", "", "the `name` of its program, put first on PATH")
	f.StringVar(&s.Build, "build", "", "its build `command` (default: Cargo, Go, npm or Make)")
	f.BoolVar(&s.NoBuild, "no-build", false, "do not build it")
	f.BoolVar(&r.fresh, "fresh", false, "clone and build it again, not from the cache")
}

func (r *runFlags) guidanceFlags(f *pflag.FlagSet) {
	s := &r.spec
	f.StringArrayVar(&s.Skills, "skill", nil, "the guidance's `source`: a path, git URL or owner/repo; repeat it for more conditions")
	f.StringVar(&s.GuideCmd, "guide-cmd", "", "a `command` that makes the guidance from the built target")
	f.StringVar(&s.BaselineSkill, "baseline-skill", "", "compare with an older version: a `source` or a git revision")
	f.BoolVar(&s.Placebo, "placebo", false, "add a condition with neutral text of the same length")
	f.BoolVar(&s.AA, "aa", false, "run the baseline against itself, to show the noise")
	f.Var(injectValue(&s.Inject), "inject", "`where` the guidance goes: native, or prompt (default native)")
}

func (r *runFlags) agentFlags(f *pflag.FlagSet) {
	s := &r.spec
	f.StringSliceVar(&s.Agents, "agent", nil, "`names`: claude, codex, gemini, opencode, agy, acp, api or demo (default: the first installed)")
	f.StringVar(&s.AgentCmd, "agent-cmd", "", "a `command` that reads the prompt and prints a supported stream, or that speaks ACP")
	f.StringSliceVar(&s.Models, "model", nil, "the models' `names`; provider/model for the api agent")
	f.StringVar(&s.Judge, "judge", "", "the `name` of a model or agent that judges criteria in prose")
	f.StringVar(&s.JudgeSkill, "judge-skill", "", "the `source` of a skill for the judge")
	f.Var(pricesValue(&s.Prices), "price", priceUsage)
	f.StringArrayVar(&s.Env, "env", nil, "pass the variable `NAME`, or NAME=value, to the agent; repeatable")
}

func (r *runFlags) designFlags(f *pflag.FlagSet) {
	s := &r.spec
	f.Var(runsValue(s), "runs", "runs per task and condition: a `number`, or auto to stop once the answer is settled (default 5)")
	f.Var(countValue(&s.MaxBlocks), "max-blocks", "under auto, the greatest `number` of blocks in all (default 100, or two for each task)")
	f.StringVar((*string)(&s.Primary), "primary", string(record.Tokens), "the `metric` of effort that the verdict rests on")
	f.Var(shareValue(&s.MinEffect), "min-effect", "the smallest `share` of effort that matters (default 20%)")
	f.Var(countValue(&s.Seed), "seed", "the `number` that fixes the order of the runs (default 1)")
}

func (r *runFlags) runningFlags(f *pflag.FlagSet) {
	s := &r.spec
	f.Var(countValue(&s.Jobs), "jobs", "the `number` of agents at once (default 2 to 4, by processors)")
	f.Var(secondsValue(&s.Timeout), "timeout", "each agent's `time`, in seconds or as 15m (default 900)")
	f.Var(dollarsValue(&s.MaxCost), "max-cost", "start no further block past this many US `dollars`")
	f.Var(countValue(&s.MaxTokens), "max-tokens", "start no further block past this `number` of tokens")
	f.StringVar(&s.Sandbox, "sandbox", "auto", "its `kind`: auto, docker, podman or none")
	f.StringVar(&s.Image, "image", "", "the container's `image`")
	f.BoolVar(&r.dryRun, "dry-run", false, "check everything, print the tasks and the plan; call no model")
	f.BoolVarP(&r.yes, "yes", "y", false, "do not ask before over 50 paid runs, or a remote skill")
}

func (r *runFlags) resultFlags(f *pflag.FlagSet) {
	s := &r.spec
	r.output.register(f)
	f.BoolVar(&s.HTML, "html", false, "also write report.html into the results folder")
	f.StringVar(&r.out, "out", "", "the results `folder` (default results/<suite>-<time>)")
	f.StringVar(&r.resume, "resume", "", "continue the experiment in this `folder`")
	f.StringVar(&r.shard, "shard", "", "run share `I/N` of the blocks; auto/N in a cluster job")
	f.StringVar(&s.Label, "label", "", "a `name` by which 'bench list' can group experiments")
	f.BoolVar(&s.KeepWorkspace, "keep-workspace", false, "keep each run's workspace in the results folder")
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
