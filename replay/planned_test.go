package replay

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/bench/bench/record"
)

func TestAutoIsWholeIfItSaysSo(t *testing.T) {
	dir := copyFormat1(t)
	for _, concluded := range []bool{false, true} {
		rewrite(t, dir, func(e *record.Experiment) {
			e.Design, e.Concluded = record.Design{Auto: true, MaxBlocks: 100}, concluded
		})
		if r := loadOne(t, dir, Options{}); r.Unfinished == concluded || r.Has(Partial) == concluded {
			t.Errorf("concluded %v: problems %v", concluded, r.Problems)
		}
	}
}

func TestARunThatWasGivenUpLeavesNothingUnfinished(t *testing.T) {
	for cause, want := range map[record.Cause]bool{record.CauseCrash: false, record.CauseQuota: true} {
		r := loadOne(t, saveExperiment(t, func(save func(*record.Run, string)) {
			for _, id := range []string{"a", "b", "c"} {
				save(&record.Run{ID: id, Metrics: record.Metrics{}}, sampleTranscript)
			}
			save(&record.Run{ID: "d", Stop: record.Stop{Status: record.InfraError, Cause: cause}}, "")
		}), Options{})
		if r.Unfinished != want || !r.Has(Partial) {
			t.Errorf("%s: unfinished %v, problems %v", cause, r.Unfinished, r.Problems)
		}
	}
}

// The first release kept --only in the command line alone.
func TestOmittedTasksAreInferred(t *testing.T) {
	dir := copyFormat1(t)
	must(t, os.WriteFile(filepath.Join(dir, "..", "suite.yaml"), []byte("tasks: [{name: hello, prompt: Greet.}, {name: other, prompt: Wave.}]"), 0o666))
	rewrite(t, dir, func(e *record.Experiment) {
		e.Format, e.Spec, e.Args = 1, record.Spec{}, append(e.Args, "--only=hello")
	})
	if r := loadOne(t, dir, Options{}); !slices.Equal(r.Experiment.OmittedTasks, []string{"other"}) || !r.Has(Partial) {
		t.Errorf("omitted %v, problems %v", r.Experiment.OmittedTasks, r.Problems)
	}
}
