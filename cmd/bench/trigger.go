package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bench/bench/internal/console"
	"github.com/bench/bench/internal/engine"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/internal/workflow/trigger"
)

func newTriggerCommand() *cobra.Command {
	var r runFlags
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
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				r.spec.Trigger.Source = args[0]
			}
			return r.start(cmd, spec.Trigger)
		},
	}
	addFlags(cmd, flagGroup{"Prompts", r.promptFlags}, flagGroup{"Target", r.targetFlags}, flagGroup{"Agents", r.agentFlags},
		flagGroup{"Running", r.runningFlags}, flagGroup{"Results", r.resultFlags})
	cmd.Flags().Lookup("timeout").Usage = fmt.Sprintf("each agent's `time`, in seconds or as 15m (default %d)", trigger.DefaultTimeout)
	cmd.Flags().Lookup("require").Usage = "also exit 1 unless `rule` holds, such as 'recall>=90%' or 'false_triggers<=10%' (repeatable)"
	return cmd
}

func (r *runFlags) promptFlags(f *pflag.FlagSet) {
	f.StringVar(&r.spec.Trigger.Prompts, "prompts", "", "a `file` of prompts (default: the skill's own, else written by a model and saved)")
	f.StringVar(&r.spec.Trigger.Generator, "generator", "", "the `name` of the model or agent that writes them (default: the judge)")
	f.Var(countValue(&r.spec.Trigger.Count), "count", fmt.Sprintf("the `number` that it writes of each kind (default %d)", trigger.DefaultCount))
	f.Var(runsValue(&r.spec), "runs", "the `number` of runs of each prompt (default 1)")
	f.Var(countValue(&r.spec.Seed), "seed", "the `number` that fixes the order of runs and skills (default 1)")
	f.BoolVar(&r.spec.Trigger.NoJudge, "no-judge", false, "do not rate compliance, and end each run as soon as the skill fires")
}

// runTrigger has a model write any missing prompts, and then runs the experiment.
func (r *runFlags) runTrigger(cmd *cobra.Command, cfg engine.Config, progress *console.Progress) error {
	study, err := trigger.Load(cmd.Context(), cfg)
	if err != nil {
		return err
	}
	if study.Unwritten() && !r.dryRun {
		if err := study.Write(cmd.Context(), func(consent string) error { return confirm(cmd.Context(), consent, r.yes) }); err != nil {
			return err
		}
		r.yes = true // the user has just agreed to this plan
	}
	cfg, err = study.Config()
	if err != nil {
		return err
	}
	return r.runExperiment(cmd, cfg, progress)
}
