package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/overwrite"
	"github.com/bench/bench/internal/pages/site"
	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/report"
)

func newPublishCommand() *cobra.Command {
	var (
		past       historyFlags
		dir, title string
	)
	cmd := &cobra.Command{
		Use:   "publish [PATH...]",
		Short: "Write a static site of reports, with badges",
		Long: `Write the experiments in PATH (default: results) as a static site: an index, each
report, the effect across a skill's versions, and badges. Nothing is uploaded.`,
		Example: `  bench publish
  bench publish results --latest 20 --out docs/benchmarks --title "fd skill"`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			recs, err := past.load(paths)
			if err != nil {
				return err
			}
			if err := checkSiteFolder(dir, recs); err != nil {
				return err
			}
			if err := site.Write(dir, title, report.NewAll(recs, nil)); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s to %s\n", prose.Count(len(recs), "report"), printable.Text(filepath.Join(dir, site.IndexFile)))
			return replay.Failure(recs, replay.Damaged)
		},
	}
	cmd.Flags().StringVar(&dir, "out", "site", "the site's `folder`; what bench wrote there before is replaced")
	cmd.Flags().StringVar(&title, "title", "Benchmarks", "the `text` at the head of the index")
	past.register(cmd.Flags())
	return cmd
}

// checkSiteFolder refuses a folder in which the site would replace what it is made from.
func checkSiteFolder(dir string, recs []*replay.Recording) error {
	for _, name := range disk.Published(dir) {
		for _, r := range recs {
			if overwrite.FileWithin(filepath.Join(dir, name), r.Dir) {
				return fmt.Errorf("%s is part of the site that would be replaced; choose another --out", r.Dir)
			}
		}
	}
	return overwrite.CheckOutsideRecordings(dir)
}
