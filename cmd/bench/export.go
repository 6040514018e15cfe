package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/overwrite"
	"github.com/bench/bench/internal/pages/atif"
	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/report"
)

func newExportCommand() *cobra.Command {
	var (
		input inputFlags
		dir   string
	)
	cmd := &cobra.Command{
		Use:   "export DIR [RUN...]",
		Short: "Export runs as ATIF trajectories",
		Long: `Export the runs of a recording, or those named, in the Agent Trajectory
Interchange Format. One run goes to standard output; with --out, each has a file.`,
		Example: `  bench export results/fd-20270101-120000 --out trajectories
  bench export results/fd-20270101-120000 hidden.guided-r2 > run.json`,
		Args: needPaths,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, names, err := loadRuns(args, &input)
			if err != nil {
				return err
			}
			runs, err := findRuns(r, names)
			switch {
			case err != nil:
				return cmp.Or(damage(r), err)
			case dir != "":
				err = exportFiles(cmd.OutOrStdout(), dir, r, runs)
			case len(runs) == 1:
				err = atif.Write(cmd.OutOrStdout(), r, runs[0])
			default:
				err = fmt.Errorf("a trajectory holds one run, and this is %d; name one, or give a folder with --out", len(runs))
			}
			return cmp.Or(err, damage(r))
		},
	}
	cmd.Flags().StringVar(&dir, "out", "", "write RUN.atif.json for each run into this `folder`")
	input.register(cmd.Flags())
	return cmd
}

func findRuns(r *report.Report, names []string) ([]*record.Run, error) {
	if len(names) == 0 {
		return r.Recording.Runs, nil
	}
	runs := make([]*record.Run, len(names))
	for i, name := range names {
		var err error
		if runs[i], err = findRun(r.Recording, name); err != nil {
			return nil, err
		}
	}
	return runs, nil
}

func exportFiles(stdout io.Writer, dir string, r *report.Report, runs []*record.Run) error {
	written := map[string]*record.Run{}
	for _, run := range runs {
		name := filetree.SafeName(run.ID) + ".atif.json"
		path := filepath.Join(dir, name)
		if other := written[name]; other != nil && other != run {
			return fmt.Errorf("runs %s and %s would both be %s; export them one by one", other.ID, run.ID, path)
		}
		if err := overwrite.CheckNotRead(path, []string{r.Recording.Dir}, []*replay.Recording{r.Recording}); err != nil {
			return err
		}
		written[name] = run
	}
	err := disk.WriteFolder(dir, func(draft string) error {
		var group errgroup.Group
		group.SetLimit(8) // each holds one run in memory
		for name, run := range written {
			group.Go(func() error {
				file, err := os.Create(filepath.Join(draft, name))
				if err != nil {
					return err
				}
				return errors.Join(atif.Write(file, r, run), file.Close())
			})
		}
		return group.Wait()
	})
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "Exported %s to %s\n", prose.Count(len(written), "run"), printable.Text(dir))
	return err
}
