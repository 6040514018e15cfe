package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/pages/history"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/report"
)

func newListCommand() *cobra.Command {
	var (
		past   historyFlags
		output outputFlags
		by     []string
	)
	cmd := &cobra.Command{
		Use:   "list [PATH...]",
		Short: "List past experiments, and pool their runs into cohorts",
		Long: `List the experiments in PATH (default: results), newest first, and pool their
runs into cohorts. A --require rule must hold for every experiment listed.`,
		Example: `  bench list
  bench list --since 2027-01-01 --by skill,model
  bench list --latest 3 --label nightly --require not-worse`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			keys, err := history.ParseKeys(by)
			if err != nil {
				return err
			}
			// A gate must not pass on figures that were not checked against the transcripts.
			past.input.options.Stored = len(output.gates) == 0 && past.input.suite == "" && past.input.options.Prices == nil
			recs, err := past.load(paths)
			if err != nil {
				return err
			}
			reports := report.NewAll(recs, output.gates)
			if err := history.Write(cmd.OutOrStdout(), reports, keys, output.format); err != nil || len(output.gates) == 0 {
				return err
			}
			if len(recs) == 0 {
				return fault.Failed("no experiment matches, so --require cannot hold; record one, or widen --since or --label")
			}
			return errors.Join(replay.Failure(recs, replay.Damaged, replay.Stale), gateFailure(reports, false))
		},
	}
	cmd.Flags().StringSliceVar(&by, "by", nil, "tell cohorts apart by these `keys`: skill (its version), agent, model, label")
	past.register(cmd.Flags())
	output.register(cmd.Flags())
	return cmd
}

// historyFlags pick from past experiments.
type historyFlags struct {
	input  inputFlags
	filter history.Filter
}

func (h *historyFlags) register(flags *pflag.FlagSet) {
	flags.Var(countValue(&h.filter.Latest), "latest", "only the newest `N` experiments")
	flags.Var(dateValue(&h.filter.Since), "since", "only experiments from this `date` on, in UTC")
	flags.StringVar(&h.filter.Label, "label", "", "only experiments that were run with this `label`")
	h.input.register(flags)
}

// load returns the experiments at paths, or else in the default folder, newest first.
func (h *historyFlags) load(paths []string) ([]*replay.Recording, error) {
	if len(paths) == 0 {
		paths = []string{resultdir.DefaultParent}
	}
	h.input.options.Since = h.filter.Since
	recs, err := h.input.load(paths)
	return h.filter.Apply(recs), err
}

func dateValue(date *time.Time) *value {
	return &value{parse: func(text string) (err error) {
		for _, layout := range []string{time.DateOnly, time.RFC3339} {
			if *date, err = time.Parse(layout, text); err == nil {
				return nil
			}
		}
		return errors.New("it must be a date such as 2027-01-31, or a time such as 2027-01-31T12:00:00+01:00")
	}}
}
