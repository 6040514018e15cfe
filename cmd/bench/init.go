package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/bench/bench/internal/overwrite"
	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/workflow/starter"
	"github.com/bench/bench/suites"
)

func newInitCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "init SKILL",
		Short: "Write a small suite for a skill, to edit",
		Long: `Init writes a commented suite with one example task, and prints its path. By
default that is evals/suite.yaml in the skill's folder, which no agent sees and
which 'bench --skill' finds by itself. It never replaces a file.`,
		Example: `  bench init ./my-skill
  bench init AGENTS.md --out bench/suite.yaml`,
		Args: oneSource,
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := skill.Find(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if len(found) > 1 {
				return fmt.Errorf("%s holds %d skills; name one, as in '%[1]s#%[3]s'", args[0], len(found), found[0].Name)
			}
			path := cmp.Or(out, starter.Path(found[0]))
			if own, _ := suites.OfSkill(found[0]); own != nil && out == "" && own.Origin.Local && own.Origin.Source != path {
				return fmt.Errorf("%s already has a suite, %s, which 'bench --skill %[1]s' runs; to write another, name its file with --out",
					args[0], own.Origin.Source)
			}
			if err := overwrite.CheckOutsideRecordings(path); err != nil {
				return err
			}
			if err := starter.Write(path, found[0], args[0]); err != nil {
				return err
			}
			cmd.PrintErrf("Put your own tasks in this file. Test their checks with 'bench verify FILE',\nand measure the skill with 'bench --suite FILE':\n")
			_, err = fmt.Fprintln(cmd.OutOrStdout(), printable.Text(path))
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `file` to write")
	return cmd
}
