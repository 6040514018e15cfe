package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bench/bench/internal/printable"
)

// namingFlags each name one thing to use, such as a suite. A user who gives one twice
// expects both to be used, so that is an error. For any other flag the last value counts.
var namingFlags = []string{
	"branch", "build", "target-bin", "guide-cmd", "agent-cmd", "judge", "generator", "reviser", "image", "resume", "shard",
	"suite", "questions", "repo", "baseline-skill", "judge-skill", "prompts",
}

// A singleValue is a flag that keeps one value, and remembers the others that it was given.
type singleValue struct {
	pflag.Value
	given []string
}

func (v *singleValue) Set(text string) error {
	if !slices.Contains(v.given, text) {
		v.given = append(v.given, text)
	}
	return v.Value.Set(text)
}

// watchRepeats lets checkRepeats see the flags of cmd and the commands beneath it.
func watchRepeats(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if _, isList := f.Value.(interface{ GetSlice() []string }); !isList && f.NoOptDefVal == "" {
			f.Value = &singleValue{Value: f.Value}
		}
	})
	for _, sub := range cmd.Commands() {
		watchRepeats(sub)
	}
}

// checkRepeats refuses a flag that names two things, and says which value of a setting counts.
func checkRepeats(flags *pflag.FlagSet, warnings io.Writer) (err error) {
	flags.Visit(func(f *pflag.Flag) {
		switch v, ok := f.Value.(*singleValue); {
		case !ok || len(v.given) < 2:
		case slices.Contains(namingFlags, f.Name):
			err = fmt.Errorf("--%s takes one value and was given %d; run the command once for each: with --%[1]s %[3]q, then with --%[1]s %[4]q",
				f.Name, len(v.given), v.given[0], v.given[1])
		default:
			fmt.Fprintf(warnings, "Warning: --%s was given more than once; the last, %s, counts\n", f.Name, printable.Text(v.String()))
		}
	})
	return err
}
