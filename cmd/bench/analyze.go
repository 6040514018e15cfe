package main

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/overwrite"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/report"
)

func newAnalyzeCommand() *cobra.Command {
	var (
		input  inputFlags
		output outputFlags
		file   string
	)
	cmd := &cobra.Command{
		Use:   "analyze PATH...",
		Short: "Report on recorded runs, from bench or from elsewhere",
		Long: `Report on recorded runs: their figures, the verdict and the audit.

A PATH is a results folder, a folder of them, a folder of transcripts named
CONDITION-rN.json or .jsonl, one transcript, or a CSV table with a run a row.`,
		Example: `  bench analyze results/fd-20270101-120000
  bench analyze their-runs --suite fd --skill fd-guide --out report.html
  bench analyze transcript.jsonl --format json
  bench analyze runs.csv --baseline before`,
		Args: needPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if !cmd.Flags().Changed("format") {
				output.format = formatOfFile(file, output.format)
			}
			recordings, err := input.load(paths)
			if err != nil {
				return err
			}
			var reports []*report.Report
			write := func(w io.Writer) (err error) {
				reports, err = output.print(w, recordings...)
				return err
			}
			if file == "" || file == "-" {
				err = write(cmd.OutOrStdout())
			} else {
				err = cmp.Or(overwrite.CheckNotRead(file, paths, recordings), overwrite.CheckNotSource(cmd.Context(), file, input.options.Suite, recordings))
				if err == nil {
					err = disk.WriteFile(file, write)
				}
			}
			if err != nil {
				return err
			}
			return errors.Join(replay.Failure(recordings, replay.Damaged), gateFailure(reports, false))
		},
	}
	input.register(cmd.Flags())
	output.register(cmd.Flags())
	cmd.Flags().StringVar(&file, "out", "", "write the report to this `file`, in the format that its name suggests")
	return cmd
}

func formatOfFile(file, otherwise string) string {
	switch ext := strings.ToLower(filepath.Ext(file)); ext {
	case ".json", ".csv", ".html":
		return ext[1:]
	case ".md":
		return "markdown"
	case ".xml":
		return "junit"
	}
	return otherwise
}
