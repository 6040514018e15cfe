package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/pages/outcome"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/workflow/verify"
)

func newVerifyCommand() *cobra.Command {
	var r runFlags
	var format string
	cmd := &cobra.Command{
		Use:   "verify SUITE",
		Short: "Show that a suite's checks can fail and can pass, with no model",
		Long: `Show that each check fails on the untouched workspace, and passes after the
task's solution command. It calls no model, and exits 1 if a check is faulty.`,
		Example: `  bench verify demo
  bench verify suite.yaml --only french
  bench verify fd --repo ../fd`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.Flags().Changed("suite") && args[0] != r.spec.Suite {
				return fmt.Errorf("verify takes one suite, and was given %s and %s; run it once for each", args[0], r.spec.Suite)
			} else if len(args) > 0 {
				r.spec.Suite = args[0]
			}
			s, err := r.setUp(cmd)
			if err != nil {
				return err
			}
			defer s.Close()
			result, err := verify.Suite(cmd.Context(), s, r.spec.Jobs)
			if err != nil {
				return err
			}
			if err := printDoc(cmd.OutOrStdout(), format, outcome.Verify(result), result); err != nil {
				return err
			}
			if n := result.Count(verify.Faulty); n > 0 {
				return fault.Failed("suite %s has %s", result.Suite, prose.Count(n, "fault"))
			}
			return nil
		},
	}
	addFlags(cmd, flagGroup{"Tasks", r.setupFlags}, flagGroup{"Target", r.targetFlags}, flagGroup{"Results", func(f *pflag.FlagSet) {
		f.Var(countValue(&r.spec.Jobs), "jobs", "the `number` of tasks at once (default: by processors)")
		formatFlag(f, &format, "table", "markdown", "json")
	}})
	return cmd
}
