package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bench/bench/internal/console"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/engine"
	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/internal/workflow"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/report"
)

func newRunCommand() *cobra.Command {
	var r runFlags
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run an agent with and without the guidance, and compare (the default)",
		Long: `Run a coding agent on the same tasks with and without a skill or rules file,
and say whether the guidance helps, by how much, and how sure that is.

Each flag can also be set as a variable: BENCH_RUNS=3 is --runs 3.`,
		Example: `  bench --suite demo --agent demo --html    # simulated, free and offline
  bench --suite fd --runs 3 --html
  bench --skill ./my-skill --runs auto      # on the skill's own evals
  bench --repo ../tool --target-bin tool --task "List the largest files"
  bench --resume results/fd-20270101-120000 --runs 6`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return r.start(cmd, spec.Run) },
	}
	addFlags(cmd,
		flagGroup{"Tasks", r.taskFlags}, flagGroup{"Guidance", r.guidanceFlags}, flagGroup{"Target", r.targetFlags},
		flagGroup{"Agents", r.agentFlags}, flagGroup{"Design", r.designFlags}, flagGroup{"Running", r.runningFlags},
		flagGroup{"Results", r.resultFlags})
	return cmd
}

func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := cmd.Root().SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %q; a suite goes after --suite and a skill after --skill; see 'bench --help'", args[0])
}

// start resolves the flags of the named command, and carries out the Spec.
func (r *runFlags) start(cmd *cobra.Command, command string) error {
	if err := r.resolve(cmd, command); err != nil {
		return err
	}
	if r.spec.Command == spec.Trigger {
		if err := r.output.require("triggers"); err != nil {
			return err
		}
	}
	if r.shard != "" && len(r.output.gates) > 0 {
		return errors.New("a shard passes no gate: merge the shards, and give --require to 'bench replay'")
	}
	progress := console.NewProgress(os.Stderr)
	cfg := r.config(progress.Log)
	cfg.Drain = interruptsOf(cmd.Context()).drain
	switch r.spec.Command {
	case spec.Trigger:
		return r.runTrigger(cmd, cfg, progress)
	case spec.Improve:
		return r.runImprove(cmd, cfg, progress)
	}
	return r.runExperiment(cmd, cfg, progress)
}

// runExperiment takes an experiment from its plan to its report and gates.
func (r *runFlags) runExperiment(cmd *cobra.Command, cfg engine.Config, progress *console.Progress) error {
	plan, err := engine.Prepare(cmd.Context(), cfg)
	if err != nil {
		return err
	}
	defer plan.Close()
	if r.dryRun && r.output.format == "json" {
		return render.WriteJSON(cmd.OutOrStdout(), plan.Summary())
	} else if r.dryRun {
		summary := plan.Summary()
		return cmp.Or(console.WriteTasks(cmd.OutOrStdout(), summary.TaskList), console.WritePlan(cmd.OutOrStdout(), summary))
	}
	if err := plan.Ready(); err != nil {
		return err
	}
	if err := console.WritePlan(os.Stderr, plan.Summary()); err != nil {
		return err
	}
	if err := confirm(cmd.Context(), plan.Consent(), r.yes); err != nil {
		return err
	}
	workflow.MarkOwn(plan.Dir, plan.Experiment)
	interruptsOf(cmd.Context()).drainFirst(progress.Log)
	stop := progress.Follow(plan.Status)
	rec, err := plan.Run(cmd.Context())
	stop()
	if rec == nil || err != nil && !slices.ContainsFunc(rec.Runs, (*record.Run).Counts) {
		return err
	}
	// What stopped the experiment matters more than a gate on half of it.
	return cmp.Or(err, r.report(cmd, rec))
}

func (r *runFlags) report(cmd *cobra.Command, rec *replay.Recording) error {
	fmt.Fprintln(os.Stderr)
	reports, err := r.output.print(cmd.OutOrStdout(), rec)
	if err != nil {
		return err
	}
	if r.spec.HTML {
		path := filepath.Join(rec.Dir, "report.html")
		if err := disk.WriteFile(path, func(w io.Writer) error { return reports[0].Write(w, "html", report.Options{}) }); err != nil {
			return err
		}
		fmt.Fprintln(os.Stderr, "\nReport:", printable.Text(path))
	}
	return gateFailure(reports, true)
}
