package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/report"
)

func newShowCommand() *cobra.Command {
	var (
		input inputFlags
		full  bool
	)
	cmd := &cobra.Command{
		Use:   "show DIR [RUN]",
		Short: "Print one run: its steps, failures, checks and changed files",
		Long:  "Show prints one run of a recording. RUN is its ID, or any part that no other run has.",
		Example: `  bench show results/fd-20270101-120000 hidden.guided-r2
  bench show results/fd-20270101-120000/runs/hidden.guided-r2 --full
  bench show transcript.jsonl`,
		Args: cobra.MatchAll(needPaths, cobra.MaximumNArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, names, err := loadRuns(args, &input)
			if err != nil {
				return err
			}
			run, err := findRun(r.Recording, cmp.Or(names...))
			if err != nil {
				return cmp.Or(damage(r), err) // a damaged run is not loaded
			}
			if err := r.WriteRun(cmd.OutOrStdout(), run, full); err != nil {
				return err
			}
			return damage(r)
		},
	}
	cmd.Flags().BoolVar(&full, "full", false, "shorten nothing")
	input.register(cmd.Flags())
	return cmd
}

// loadRuns loads the one recording that args start with, and returns the runs
// that they name. A run's own folder, as a shell completes it, names both.
func loadRuns(args []string, input *inputFlags) (*report.Report, []string, error) {
	path, names := args[0], args[1:]
	if _, err := os.Stat(filepath.Join(path, resultdir.RunFile)); err == nil {
		abs, err := filepath.Abs(path)
		if err != nil {
			return nil, nil, err
		}
		path, names = filepath.Join(path, "..", ".."), append([]string{filepath.Base(abs)}, names...)
	}
	recs, err := input.load([]string{path})
	if err != nil {
		return nil, nil, err
	}
	if len(recs) != 1 {
		return nil, nil, fmt.Errorf("%s holds %d experiments; name one, such as %s", path, len(recs), recs[0].Dir)
	}
	return report.New(recs[0], nil), names, nil
}

func damage(r *report.Report) error {
	return replay.Failure([]*replay.Recording{r.Recording}, replay.Damaged)
}

// findRun returns the run whose ID is name, or else the only one whose ID holds it.
func findRun(rec *replay.Recording, name string) (*record.Run, error) {
	const mostNamed = 8
	var matches []*record.Run
	for _, run := range rec.Runs {
		if run.ID == name {
			return run, nil
		}
		if strings.Contains(run.ID, name) {
			matches = append(matches, run)
		}
	}
	problem := fmt.Sprintf("has %d runs like %q", len(matches), name)
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(rec.Runs) == 0:
		return nil, fmt.Errorf("%s has no runs", rec.Dir)
	case len(matches) == 0:
		problem, matches = fmt.Sprintf("has no run %q", name), rec.Runs
	case name == "":
		problem = fmt.Sprintf("has %d runs", len(matches))
	}
	var ids []string
	for _, run := range matches[:min(len(matches), mostNamed)] {
		ids = append(ids, run.ID)
	}
	if len(matches) > mostNamed {
		ids = append(ids, "... ('bench analyze --format csv' lists them all)")
	}
	return nil, fmt.Errorf("%s %s; name one of %s", rec.Dir, problem, strings.Join(ids, ", "))
}
