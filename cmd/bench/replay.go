package main

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/replay"
)

func newReplayCommand() *cobra.Command {
	var (
		input  inputFlags
		output outputFlags
	)
	cmd := &cobra.Command{
		Use:   "replay PATH...",
		Short: "Verify recordings and apply gates, with no agent or network",
		Long: `Check the recordings' hashes, work out their figures again from the raw
transcripts, and apply the gates. It needs no network, agent or target.

It exits with 1 if a file is edited, cut or missing; if a local suite or skill
has changed since its newest recording; if an experiment is invalid; or if a
gate fails. Recordings of earlier versions are history: they are checked for
damage, and neither shown nor gated.`,
		Example: `  bench replay results
  bench replay results/greet --require not-worse --require 'tokens<=-10%'
  bench replay results --format markdown >> "$GITHUB_STEP_SUMMARY"`,
		Args: needPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			recordings, err := input.load(paths)
			if err != nil {
				return err
			}
			current := notSuperseded(recordings)
			for _, r := range recordings {
				if !slices.Contains(current, r) {
					cmd.PrintErrf("%s is history, so it is only checked for damage.\n", printable.Text(r.Dir))
				}
			}
			reports, err := output.print(cmd.OutOrStdout(), current...)
			if err != nil {
				return err
			}
			return errors.Join(replay.Failure(recordings, replay.Damaged, replay.Stale), gateFailure(reports, true))
		},
	}
	input.register(cmd.Flags())
	output.register(cmd.Flags())
	return cmd
}

// notSuperseded returns the recordings that no other of those given takes the place of.
func notSuperseded(recordings []*replay.Recording) []*replay.Recording {
	return slices.DeleteFunc(slices.Clone(recordings), func(r *replay.Recording) bool {
		return slices.ContainsFunc(recordings, func(other *replay.Recording) bool {
			return slices.Contains(r.Successors, filepath.Clean(other.Dir))
		})
	})
}
