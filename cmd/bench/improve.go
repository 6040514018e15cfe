package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/tidwall/sjson"

	"github.com/bench/bench/internal/console"
	"github.com/bench/bench/internal/engine"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/pages/outcome"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/internal/workflow/improve"
)

func newImproveCommand() *cobra.Command {
	var r runFlags
	cmd := &cobra.Command{
		Use:   "improve [SKILL]",
		Short: "Have a model revise a skill, and test the revision on held-out tasks",
		Long: `Show a model what went wrong on half of the tasks, measure its revision of the
skill there, and repeat. The best revision is then measured against the original
on the other half, and accepted only if it is better. With no skill, the model
writes a first draft. Your own files are never changed.`,
		Example: `  bench improve ./my-skill --max-cost 20    # on the skill's own evals
  bench improve --suite suite.yaml --reviser openai/gpt-5
  bench improve --resume results/my-skill-improve-20270101-120000 --runs 8`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				if err := cmd.Flags().Set("skill", args[0]); err != nil {
					return err
				}
			}
			return r.start(cmd, spec.Improve)
		},
	}
	addFlags(cmd, flagGroup{"Tasks", r.taskFlags}, flagGroup{"Guidance", pickFlags("skill inject", r.guidanceFlags)},
		flagGroup{"Revising", r.revisingFlags}, flagGroup{"Target", r.targetFlags}, flagGroup{"Agents", r.agentFlags},
		flagGroup{"Design of the held-out test", r.designFlags}, flagGroup{"Running", r.runningFlags},
		flagGroup{"Results", pickFlags("format require html out resume label keep-workspace", r.resultFlags)})
	return cmd
}

func (r *runFlags) revisingFlags(flags *pflag.FlagSet) {
	s := &r.spec.Improve
	flags.StringVar(&s.Reviser, "reviser", "", "the `name` of the model or agent that revises (default: as for --judge)")
	flags.Var(countValue(&s.Revisions), "revisions", fmt.Sprintf("the greatest `number` to try (default %d)", improve.DefaultRevisions))
	flags.Var(countValue(&s.TrainRuns), "train-runs", fmt.Sprintf("the `number` of runs per training task and revision (default %d)", improve.DefaultTrainRuns))
	flags.StringSliceVar(&s.HoldOut, "hold-out", nil, "the `names` of the tasks that the reviser never sees (default: half, by --seed)")
}

// runImprove takes an improvement from its plan to its outcome and gates.
func (r *runFlags) runImprove(cmd *cobra.Command, cfg engine.Config, progress *console.Progress) error {
	plan, err := improve.Prepare(cmd.Context(), cfg)
	if err != nil {
		return err
	}
	defer plan.Close()
	if r.dryRun && r.output.format != "json" {
		if err := console.WriteTasks(cmd.OutOrStdout(), slices.Concat(plan.TrainingList, plan.Test.TaskList)); err != nil {
			return err
		}
	}
	if r.dryRun {
		return printImprovePlan(cmd.OutOrStdout(), r.output.format, plan)
	}
	if err := cmp.Or(plan.Ready(), printImprovePlan(os.Stderr, "table", plan)); err != nil {
		return err
	}
	if err := confirm(cmd.Context(), plan.Consent(), r.yes); err != nil {
		return err
	}
	interruptsOf(cmd.Context()).drainFirst(progress.Log)
	stop := progress.Follow(plan.Status)
	result, err := plan.Run(cmd.Context())
	stop()
	if err != nil {
		return err
	}
	return r.printImprovement(cmd, plan, result)
}

func printImprovePlan(w io.Writer, format string, p *improve.Plan) error {
	if format == "json" {
		return render.WriteJSON(w, p)
	}
	return cmp.Or(render.WriteText(w, outcome.ImprovePlan(p), render.TerminalOf(w)), console.WritePlan(w, p.Test))
}

// printImprovement follows the outcome with the held-out experiment's own report. In JSON
// the outcome is that report's key "improve".
func (r *runFlags) printImprovement(cmd *cobra.Command, plan *improve.Plan, result *improve.Result) error {
	out := cmd.OutOrStdout()
	if r.output.format != "json" {
		if r.output.format != "table" && r.output.format != "markdown" {
			out = os.Stderr // a table of runs has no place for it
		}
		fmt.Fprintln(os.Stderr)
		if err := printDoc(out, r.output.format, outcome.Improve(plan, result), nil); err != nil {
			return err
		}
		fmt.Fprintln(out)
		return r.reportTest(cmd, result)
	}
	var report, revision bytes.Buffer
	cmd.SetOut(&report)
	failure := r.reportTest(cmd, result)
	if err := render.WriteJSON(&revision, result); err != nil {
		return err
	}
	merged, err := sjson.SetRaw(cmp.Or(report.String(), `{"schema": 1}`), "improve", revision.String())
	if err == nil {
		_, err = fmt.Fprintln(out, merged)
	}
	return cmp.Or(err, failure)
}

func (r *runFlags) reportTest(cmd *cobra.Command, result *improve.Result) error {
	switch {
	case result.HeldOut != nil:
		return r.report(cmd, result.HeldOut)
	case len(r.output.gates) > 0:
		return fault.Failed("--require failed: there was no revision to test")
	}
	return nil
}
