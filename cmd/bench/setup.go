package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/internal/setup"
)

// pickFlags returns a group that has only the named flags of the given groups.
func pickFlags(names string, groups ...func(*pflag.FlagSet)) func(*pflag.FlagSet) {
	return func(f *pflag.FlagSet) {
		all := pflag.NewFlagSet("", pflag.ContinueOnError)
		for _, register := range groups {
			register(all)
		}
		for name := range strings.FieldsSeq(names) {
			f.AddFlag(all.Lookup(name))
		}
	}
}

func (r *runFlags) setupFlags(f *pflag.FlagSet) {
	pickFlags("suite only skill env sandbox image", r.taskFlags, r.guidanceFlags, r.agentFlags, r.runningFlags)(f)
}

func (r *runFlags) setUp(cmd *cobra.Command) (*setup.Setup, error) {
	if r.spec.Suite == "" && len(r.spec.Skills) == 0 {
		return nil, fmt.Errorf("name a suite; see '%s --help'", cmd.CommandPath())
	}
	return setup.WithoutAgent(cmd.Context(), r.config(logToStderr).Options)
}

func logToStderr(line string) { fmt.Fprintln(os.Stderr, printable.Text(line)) }
