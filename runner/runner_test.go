package runner

import (
	"path/filepath"
	"testing"

	"github.com/bench/bench/internal/engine"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/internal/workflow"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

func TestAnExperimentBegunFromGoCanBeResumed(t *testing.T) {
	t.Setenv("BENCH_CACHE", t.TempDir())
	suite, err := suites.Load("demo")
	if err != nil {
		t.Fatal(err)
	}
	cfg := Config{
		Tasks: Tasks{Loaded: suite, Only: []string{suite.Tasks[0].Name}}, Agents: Agents{Names: []string{"demo"}},
		Design: record.Design{Runs: 1, Seed: 7}, Output: Output{Dir: filepath.Join(t.TempDir(), "results")}, Sandbox: "none",
	}
	if _, err := Run(t.Context(), cfg); err != nil {
		t.Fatal(err)
	}

	cfg.Design.Runs, cfg.Output.Resume = 2, true
	if rec, err := Run(t.Context(), cfg); err != nil || len(rec.Runs) != 4 {
		t.Fatalf("from Go: %v, %v", rec, err)
	}

	// This is what "bench --resume DIR --runs 3" does.
	resumed, err := workflow.Resume(cfg.Output.Dir, spec.Typed{Spec: record.Spec{Command: spec.Run, Runs: 3}, Flags: []string{"runs"}})
	if err != nil || resumed.Consent != "" {
		t.Fatalf("from the Spec: %+v, %v", resumed, err)
	}
	again := engine.ConfigOf(resumed.Spec)
	again.Dir, again.Resume = resumed.Dir, true
	plan, err := engine.Prepare(t.Context(), again)
	if err != nil {
		t.Fatal(err)
	}
	defer plan.Close()
	if status := plan.Status(); status.Done != 4 || status.Total != 6 {
		t.Errorf("%d of %d runs are made, want 4 of 6", status.Done, status.Total)
	}
}
