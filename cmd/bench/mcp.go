package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/setup"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/suites"
)

func newMCPCommand() *cobra.Command {
	var r runFlags
	var schema bool
	cmd := &cobra.Command{
		Use:   "mcp --suite SUITE (list [SERVER] | call SERVER.TOOL [name=value]...)",
		Short: "Try a suite's MCP servers as its agent would",
		Long: `Start the MCP servers and services of a suite's first task that has any, and
run there the mcp program that agents find on their PATH. It calls no model.`,
		Example: `  bench mcp --suite suite.yml list --schema
  bench mcp --suite suite.yml call calculator.add a=2 b=3`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || args[0] != "list" && args[0] != "call" {
				return fmt.Errorf("say list or call; see '%s --help'", cmd.CommandPath())
			}
			if schema {
				args = append(args, "--schema")
			}
			s, err := r.setUp(cmd)
			if err != nil {
				return err
			}
			defer s.Close()
			return tryMCP(cmd, s, args)
		},
	}
	addFlags(cmd, flagGroup{"Tasks", r.setupFlags}, flagGroup{"Target", r.targetFlags})
	cmd.Flags().BoolVar(&schema, "schema", false, "list each tool's input schema too")
	return cmd
}

func tryMCP(cmd *cobra.Command, s *setup.Setup, args []string) error {
	i := slices.IndexFunc(s.Suite.Tasks, func(t suites.Task) bool { return len(t.MCP) > 0 })
	if i < 0 {
		return fmt.Errorf("suite %s has no MCP servers", s.Suite.Name)
	}
	instance, err := s.Open(cmd.Context(), s.Suite.Tasks[i], s.Conditions[0], workspace.DefaultLayout())
	if err != nil {
		return errors.Join(err, instance.Close())
	}
	defer instance.Close()
	var stdout, stderr strings.Builder
	code, err := instance.Workspace.Box.Run(cmd.Context(), sandbox.Command{Args: append([]string{"mcp"}, args...), Stdout: &stdout, Stderr: &stderr})
	if err != nil {
		return err
	}
	if code != 0 {
		return fault.Failed("%s", strings.TrimSpace(stderr.String()))
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), printable.Text(stdout.String()))
	return err
}
