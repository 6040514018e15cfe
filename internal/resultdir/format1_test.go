package resultdir

import (
	"fmt"
	"io"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bench/bench/record"
)

// The recordings were made by the last release that wrote format 1.
func TestFormat1GivesASpec(t *testing.T) {
	for dir, want := range map[string]record.Spec{
		"run": {
			Command: "run", Suite: "../../suite.yaml", Skills: []string{"../../greet"}, Only: []string{"hello"},
			Runs: 2, Timeout: 120, MinEffect: 0.3, Seed: 7, MaxTokens: 1500, Label: "old", Env: []string{"LEVEL=low"},
			Prices: map[string]record.Price{"": {Input: 3, CacheRead: 3, CacheWrite: 3, Output: 15}},
		},
		"trigger": {
			Command: "trigger", MaxTokens: 500,
			Trigger: record.TriggerSpec{Source: "../../greet", Prompts: "../../prompts.json", NoJudge: true},
		},
		"improve/training-0": {
			Command: "improve", Suite: "../../../suite.yaml", Skills: []string{"../../../greet"}, Runs: 1, MaxTokens: 500,
			Improve: record.ImproveSpec{Reviser: "openai/reviser", Revisions: 1, TrainRuns: 2, HoldOut: []string{"bye"}},
		},
	} {
		want.AgentCmd, want.Jobs = "sh agent.sh", 1
		e, err := Header(filepath.Join("../../replay/testdata/format1-unfinished/results", dir))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, e.Spec); diff != "" || e.Format != record.Format {
			t.Errorf("%s: format %d, and the Spec differs (-want +got):\n%s", dir, e.Format, diff)
		}
	}
}

func TestFormat1AutoIsConcludedOnlyAtALook(t *testing.T) {
	for name, test := range map[string]struct {
		runs, listed int // two runs make a block
		flag         string
		looks        []int
		laterAttempt bool
		want         bool
	}{
		"first look":         {runs: 16, listed: 16, want: true},
		"second look":        {runs: 20, listed: 20, want: true},
		"between looks":      {runs: 18, listed: 18},
		"half a block":       {runs: 15, listed: 15},
		"killed":             {runs: 20, listed: 16},
		"budget":             {runs: 16, listed: 16, flag: "--max-cost=$2"},
		"quota":              {runs: 16, listed: 16, laterAttempt: true},
		"more was asked for": {runs: 16, listed: 16, looks: []int{8}},
	} {
		t.Run(name, func(t *testing.T) {
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			w, err := Lock(t.TempDir())
			check(err)
			defer w.Close()
			newDraft := func() *Draft {
				d, err := w.NewDraft()
				check(err)
				check(d.Add(PromptFile, func(io.Writer) error { return nil }))
				return d
			}
			e := &record.Experiment{
				Format: 1, Args: []string{"--runs=auto"}, Design: record.Design{Auto: true, MaxBlocks: 100, Looks: test.looks},
				Agents: []record.Agent{{}}, Conditions: []record.Condition{{Name: record.Plain}, {Name: record.Guided}},
			}
			if test.flag != "" {
				e.Args = append(e.Args, test.flag)
			}
			for i := range test.runs {
				run := &record.Run{ID: fmt.Sprint("r", i), Block: i/2 + 1}
				check(newDraft().SaveRun(run))
				if i < test.listed {
					e.Saved = append(e.Saved, RunPath(run.ID, RunFile))
				}
			}
			if test.laterAttempt {
				check(newDraft().SaveAttempt(&record.Run{ID: "next"}))
			}
			check(w.SaveExperiment(e))
			got, err := w.Experiment()
			check(err)
			if got.Concluded != test.want {
				t.Errorf("Concluded is %v", got.Concluded)
			}
		})
	}
}
