package main

import (
	"github.com/spf13/cobra"

	"github.com/bench/bench/internal/pages/skills"
	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/internal/skill"
)

func newGraphCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "graph SOURCE",
		Short: "Show which skills refer to which, and any cycles",
		Example: `  bench graph .claude/skills
  bench graph ./skills --format mermaid`,
		Args: oneSource,
		RunE: func(cmd *cobra.Command, args []string) error {
			graph, err := skill.GraphOf(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			for _, reason := range graph.Skipped {
				cmd.PrintErrln("Warning: left out:", printable.Text(reason))
			}
			text := func() (string, error) { return skills.Graph(graph) }
			if format == "mermaid" {
				text = func() (string, error) { return skills.Mermaid(graph), nil }
			}
			return printTextOrJSON(cmd.OutOrStdout(), format, text, graph)
		},
	}
	formatFlag(cmd.Flags(), &format, "table", "json", "mermaid")
	return cmd
}
