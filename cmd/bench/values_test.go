package main

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/record"
)

// FuzzFlagValues holds that a value which is accepted can be stored, and means
// the same when --resume reads it back.
func FuzzFlagValues(f *testing.F) {
	for _, text := range []string{"auto", "3", "15m", "20%", "$2.50", "1e400", "NaN", "m:input=3,output=15,cache_read=0"} {
		f.Add(text)
	}
	newCommand := func() (*cobra.Command, *runFlags) {
		cmd, r := &cobra.Command{}, &runFlags{}
		addFlags(cmd, flagGroup{"", r.agentFlags}, flagGroup{"", r.designFlags}, flagGroup{"", r.runningFlags})
		return cmd, r
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"runs", "seed", "timeout", "min-effect", "max-cost", "price"} {
			cmd, typed := newCommand()
			if cmd.Flags().Set(name, text) != nil {
				continue
			}
			stored, err := json.Marshal(typed.spec)
			if err != nil {
				t.Fatalf("--%s %q: %v", name, text, err)
			}
			var resumed record.Spec
			if err := json.Unmarshal(stored, &resumed); err != nil || !reflect.DeepEqual(resumed, typed.spec) {
				t.Fatalf("--%s %q is read back as %+v: %v", name, text, resumed, err)
			}
		}
	})
}

// A flag that had no field of its name in the Spec would be dropped by a resume.
func TestEveryFlagIsStoredOrHoldsForOneCall(t *testing.T) {
	oneCall := []string{"out", "resume", "shard", "yes", "dry-run", "format", "require", "fresh"}
	for _, cmd := range []*cobra.Command{newRunCommand(), newTriggerCommand(), newImproveCommand()} {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if stored := spec.Field(&record.Spec{}, f.Name) != nil; stored == slices.Contains(oneCall, f.Name) {
				t.Errorf("bench %s --%s: stored is %v", cmd.Name(), f.Name, stored)
			}
		})
	}
}
