//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/scripted"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
)

// BenchmarkOverhead splits the time of an experiment on a real CLI into the
// agent's, up to its last event, and all the rest.
func BenchmarkOverhead(b *testing.B) {
	for _, c := range realCLIs {
		b.Run(c.name, func(b *testing.B) {
			testenv.Need(b, c.name, "bwrap", "rg")
			u := c.user(b, scripted.Start(b, scripted.Steps(greetInFrench())))
			var agent, runs float64
			for b.Loop() {
				u.bench(0, append(c.modelFlag(), "--suite", "suite.yaml", "--skill", "./greet-guide", "--agent", c.name, "--runs", "10", "--jobs", "1", "--out", "out")...)
				for _, run := range u.stored(resultdir.RunsDir) {
					agent, runs = agent+run.Metrics[record.Seconds], runs+1
				}
				if err := os.RemoveAll(filepath.Join(u.dir, "out")); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(agent/runs, "agent-s/run")
			b.ReportMetric((b.Elapsed().Seconds()-agent)/runs, "other-s/run")
		})
	}
}
