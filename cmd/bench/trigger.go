package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bench/bench/internal/console"
	"github.com/bench/bench/internal/workflow/trigger"
	"github.com/bench/bench/replay"
)

type triggerFlags struct {
	runFlags
	study trigger.Config
}

func newTriggerCommand() *cobra.Command {
	var t triggerFlags
	cmd := &cobra.Command{
		Use:   "trigger SOURCE",
		Short: "Test whether a skill fires when it should, and only then",
		Long: `Give an agent prompts that should and should not make it open a skill, with other
skills to choose from, and report recall, false triggers and compliance.

SOURCE is a skill, a folder of skills, a git URL or owner/repo. The exit code is 1
unless every skill passes with every agent and model.`,
		Example: `  bench trigger ./my-skill                  # a model writes the prompts
  bench trigger ./my-skill --prompts prompts.json --agent claude --no-judge
  bench trigger ./skills --model openai/MODEL,google/MODEL --require 'recall>=90%'`,
		Args: cobra.MaximumNArgs(1),
		RunE: t.run,
	}
	addFlags(cmd, flagGroup{"Prompts", t.promptFlags}, flagGroup{"Target", t.targetFlags}, flagGroup{"Agents", t.agentFlags},
		flagGroup{"Running", t.runningFlags}, flagGroup{"Results", t.resultFlags})
	cmd.Flags().Lookup("timeout").Usage = fmt.Sprintf("each agent's `time`, in seconds or as 15m (default %d)", trigger.DefaultTimeout)
	cmd.Flags().Lookup("require").Usage = "also exit 1 unless `rule` holds, such as 'recall>=90%' or 'false_triggers<=10%' (repeatable)"
	return cmd
}

func (t *triggerFlags) promptFlags(f *pflag.FlagSet) {
	f.StringVar(&t.study.Prompts, "prompts", "", "a `file` of prompts (default: the skill's own, else written by a model and saved)")
	f.StringVar(&t.study.Generator, "generator", "", "the `name` of the model or agent that writes them (default: the judge)")
	f.Var(countValue(&t.study.Count), "count", fmt.Sprintf("the `number` that it writes of each kind (default %d)", trigger.DefaultCount))
	f.Var(runsValue(&t.config.Design), "runs", "the `number` of runs of each prompt (default 1)")
	f.Var(countValue(&t.config.Design.Seed), "seed", "the `number` that fixes the order of runs and skills (default 1)")
	f.BoolVar(&t.study.NoJudge, "no-judge", false, "do not rate compliance, and end each run as soon as the skill fires")
}

func (t *triggerFlags) run(cmd *cobra.Command, args []string) error {
	if err := t.output.require(replay.TriggersRule); err != nil {
		return err
	}
	args, err := t.settle(cmd, args)
	if err != nil {
		return err
	} else if len(args) == 0 {
		return errors.New("name the SOURCE of the skill, as in: bench trigger ./my-skill")
	}
	t.study.Source, t.study.Run = args[0], t.config
	t.study.Run.Hooks.Log = console.NewProgress(os.Stderr).Log
	study, err := trigger.Load(cmd.Context(), t.study)
	if err != nil {
		return err
	}
	if study.Unwritten() && !t.dryRun {
		if err := study.Write(cmd.Context(), func(consent string) error { return confirm(cmd.Context(), consent, t.yes) }); err != nil {
			return err
		}
		t.yes = true // to the same plan
	}
	cfg, err := study.Config()
	if err != nil {
		return err
	}
	return t.execute(cmd, cfg)
}
