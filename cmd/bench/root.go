package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bench/bench/internal/version"
)

func subcommands() []*cobra.Command {
	return []*cobra.Command{
		newRunCommand(),
		newTriggerCommand(),
		newAnalyzeCommand(),
		newReplayCommand(),
		newMergeCommand(),
		newInitCommand(),
		newVerifyCommand(),
		newLintCommand(),
		newGraphCommand(),
		newImproveCommand(),
		newMCPCommand(),
		newShowCommand(),
		newListCommand(),
		newPublishCommand(),
		newExportCommand(),
	}
}

// newRootCommand returns "bench" itself, which takes the flags of "bench run" and does the same.
func newRootCommand() *cobra.Command {
	root := newRunCommand()
	root.Use = "bench"
	run := root.RunE
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().NFlag() == 0 {
			return cmd.Help()
		}
		return run(cmd, args)
	}
	root.Version = version.String()
	root.SetVersionTemplate("bench {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SuggestionsMinimumDistance = 2
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		return cmp.Or(checkRepeats(cmd.Flags(), cmd.ErrOrStderr()), flagsFromEnvironment(cmd.Flags()))
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.SetUsageTemplate(usageTemplate(root.UsageTemplate()))
	root.AddCommand(subcommands()...)
	watchRepeats(root)
	return root
}

// flagsFromEnvironment gives each flag that is not on the command line the
// value of BENCH_<FLAG>, or else of skillpack's SKILLPACK_BENCH_<FLAG>.
func flagsFromEnvironment(flags *pflag.FlagSet) error {
	var err error
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Name == "help" || f.Name == "version" {
			return
		}
		name := strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		for _, variable := range []string{"BENCH_" + name, "SKILLPACK_BENCH_" + name} {
			if value := os.Getenv(variable); value != "" && !f.Changed && err == nil {
				if err = flags.Set(f.Name, value); err != nil {
					err = fmt.Errorf("%s: %w", variable, err)
				}
			}
		}
	})
	return err
}
