package replay

import (
	"strings"
	"testing"

	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/record"
)

// rewrite changes a recording's header and seals it again, as another release might have written it.
func rewrite(t *testing.T, dir string, change func(*record.Experiment)) {
	t.Helper()
	e := loadOne(t, dir, Options{Stored: true}).Experiment
	change(e)
	w, err := resultdir.Lock(dir)
	must(t, err)
	must(t, w.SaveExperiment(e))
	must(t, w.Close())
}

func TestChecksAndFindingsThatMovedAreNoDamage(t *testing.T) {
	dir := saveExperiment(t, func(save func(*record.Run, string)) {
		run := &record.Run{ID: "a"}
		_, err := readrun.Measure(&record.Experiment{}, run, strings.NewReader(sampleTranscript), nil)
		must(t, err)
		run.Metrics[record.Score], run.Checks = 1, []record.CheckResult{evidence.Result("said", true, "by an earlier rule")}
		run.Findings = []record.Finding{{Kind: record.OutsideWorkspace}}
		save(run, sampleTranscript)
	})
	rewrite(t, dir, func(e *record.Experiment) { e.Tasks[0].Checks = []record.Check{{Name: "said", Answer: "never said"}} })
	r := loadOne(t, dir, Options{})
	want := "a score 1 -> 0; a check said 1 -> 0; a findings [outside_workspace] -> []."
	if r.Has(Damaged) || len(r.Runs) != 1 || !strings.HasSuffix(r.Problems[0].Detail, want) {
		t.Errorf("%d runs, problems %v", len(r.Runs), r.Problems)
	}
}
