package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/tidwall/sjson"

	"github.com/bench/bench/internal/console"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/pages/outcome"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/workflow/improve"
	"github.com/bench/bench/runner"
)

type improveFlags struct {
	runFlags
	settings improve.Config
}

func newImproveCommand() *cobra.Command {
	var f improveFlags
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
			if err := f.settle(cmd, args); err != nil {
				return err
			}
			return f.execute(cmd)
		},
	}
	addFlags(cmd, flagGroup{"Tasks", f.taskFlags}, flagGroup{"Guidance", some("skill inject", f.guidanceFlags)},
		flagGroup{"Revising", f.revisingFlags}, flagGroup{"Target", f.targetFlags}, flagGroup{"Agents", f.agentFlags},
		flagGroup{"Design of the held-out test", f.designFlags}, flagGroup{"Running", f.runningFlags},
		flagGroup{"Results", some("format require html out resume label keep-workspace", f.resultFlags)})
	return cmd
}

func (f *improveFlags) revisingFlags(flags *pflag.FlagSet) {
	s := &f.settings
	flags.StringVar(&s.Reviser, "reviser", "", "the `name` of the model or agent that revises (default: as for --judge)")
	flags.Var(countValue(&s.Revisions), "revisions", fmt.Sprintf("the greatest `number` to try (default %d)", improve.DefaultRevisions))
	flags.Var(countValue(&s.TrainRuns), "train-runs", fmt.Sprintf("the `number` of runs per training task and revision (default %d)", improve.DefaultTrainRuns))
	flags.StringSliceVar(&s.HoldOut, "hold-out", nil, "the `names` of the tasks that the reviser never sees (default: half, by --seed)")
}

// settle resumes by way of the first stage, which holds the command line.
func (f *improveFlags) settle(cmd *cobra.Command, args []string) error {
	for _, source := range args {
		if err := cmd.Flags().Set("skill", source); err != nil {
			return err
		}
	}
	if f.resume != "" {
		if _, err := runner.Stored(f.resume); err == nil {
			f.resume = filepath.Join(f.resume, "..") // it names a stage
		}
		f.resume = filepath.Join(f.resume, resultdir.FirstTrainingDir)
	}
	if _, err := f.runFlags.settle(cmd, nil); err != nil {
		return err
	}
	if f.resume != "" {
		f.config.Output.Dir = filepath.Dir(f.config.Output.Dir)
	}
	return nil
}

func (f *improveFlags) execute(cmd *cobra.Command) error {
	progress, interrupts := console.NewProgress(os.Stderr), interruptsOf(cmd.Context())
	f.config.Hooks = runner.Hooks{Log: progress.Log, Drain: interrupts.drain}
	f.settings.Config = f.config
	plan, err := improve.Prepare(cmd.Context(), f.settings)
	if err != nil {
		return err
	}
	defer plan.Close()
	if f.dryRun && f.output.format != "json" {
		if err := console.WriteTasks(cmd.OutOrStdout(), slices.Concat(plan.TrainingList, plan.Test.TaskList)); err != nil {
			return err
		}
	}
	if f.dryRun {
		return printImprovePlan(cmd.OutOrStdout(), f.output.format, plan)
	}
	if err := cmp.Or(plan.Ready(), printImprovePlan(os.Stderr, "table", plan)); err != nil {
		return err
	}
	if err := confirm(cmd.Context(), plan.Consent(), f.yes); err != nil {
		return err
	}
	markOwn(f.config.Output.Args)
	interrupts.drainFirst(progress.Log)
	stop := progress.Follow(plan.Status)
	result, err := plan.Run(cmd.Context())
	stop()
	if err != nil {
		return err
	}
	return f.print(cmd, plan, result)
}

func printImprovePlan(w io.Writer, format string, p *improve.Plan) error {
	if format == "json" {
		return render.WriteJSON(w, p)
	}
	return cmp.Or(render.WriteText(w, outcome.ImprovePlan(p), render.TerminalOf(w)), console.WritePlan(w, p.Test))
}

// print follows the outcome with the held-out experiment's own report. In JSON
// the outcome is that report's key "improve".
func (f *improveFlags) print(cmd *cobra.Command, plan *improve.Plan, result *improve.Result) error {
	out := cmd.OutOrStdout()
	if f.output.format != "json" {
		if f.output.format != "table" && f.output.format != "markdown" {
			out = os.Stderr // a table of runs has no place for it
		}
		fmt.Fprintln(os.Stderr)
		if err := printDoc(out, f.output.format, outcome.Improve(plan, result), nil); err != nil {
			return err
		}
		fmt.Fprintln(out)
		return f.reportTest(cmd, result)
	}
	var report, revision bytes.Buffer
	cmd.SetOut(&report)
	failure := f.reportTest(cmd, result)
	if err := render.WriteJSON(&revision, result); err != nil {
		return err
	}
	merged, err := sjson.SetRaw(cmp.Or(report.String(), `{"schema": 1}`), "improve", revision.String())
	if err == nil {
		_, err = fmt.Fprintln(out, merged)
	}
	return cmp.Or(err, failure)
}

func (f *improveFlags) reportTest(cmd *cobra.Command, result *improve.Result) error {
	switch {
	case result.HeldOut != nil:
		return f.report(cmd, result.HeldOut)
	case len(f.output.gates) > 0:
		return fault.Failed("--require failed: there was no revision to test")
	}
	return nil
}
