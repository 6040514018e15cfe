package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/bench/bench/internal/overwrite"
	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/replay"
)

func newMergeCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "merge DIR... --out DIR",
		Short: "Join the shards of one experiment",
		Long: `Join the results folders that --shard made into one. A DIR may also be a folder
of them. A run that is there twice counts once, and missing shards are named.
Different experiments and damaged folders are refused.`,
		Example: `  bench merge shards --out results/study
  bench merge results/study late-shard --out results/study-whole`,
		Args: needPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if out == "" {
				return errors.New("name the new folder with --out")
			}
			if err := overwrite.CheckOutsideRecordings(out); err != nil {
				return err
			}
			merged, err := replay.Merge(paths, out)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), printable.Text(merged.String()))
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the new results `folder`")
	return cmd
}
