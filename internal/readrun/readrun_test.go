package readrun_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/record"
)

// The runner stores what Remeasure gives, and replay parses the transcript anew.
func TestRemeasureAgreesWithAFreshParse(t *testing.T) {
	const stream = `{"bench":1,"type":"start","model":"m"}
{"type":"round","usage":{"input":10,"output":5}}
{"type":"end","answer":"It is 42."}
`
	e := &record.Experiment{
		Format:     record.Format,
		Conditions: []record.Condition{{Name: "guided", Guidance: []record.Guidance{{Kind: record.Skill, Name: "count"}}}},
		Tasks: []record.Task{{Name: "t", Checks: []record.Check{
			{Name: "tests", Run: "make test"}, {Name: "answer", Answer: "42"}, {Name: "skill", Skill: "count"},
		}}},
	}
	for name, learn := range map[string]func(*record.Run){
		"nothing": func(*record.Run) {},
		"check results": func(run *record.Run) {
			run.Checks = []record.CheckResult{evidence.Result("tests", true, "ok")}
			run.Observed.PassedUntouched, run.Observed.TestsEdited = []string{"tests"}, []string{"a_test.go"}
		},
		"another ending": func(run *record.Run) {
			run.Stop = record.Stop{Status: record.Incomplete}
			run.Observed.Stop = new(run.Stop)
		},
	} {
		got := record.Run{Task: "t", Condition: "guided"}
		reading, err := readrun.Read(e, &got, strings.NewReader(stream), nil)
		if err != nil || !got.Counts() {
			t.Fatalf("read a run that is %s, with the error %v", got.Status, err)
		}
		learn(&got)
		want := got
		reading.Remeasure(&got)
		if _, err := readrun.Measure(e, &want, strings.NewReader(stream), nil); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("after learning %s (-parsed +remeasured):\n%s", name, diff)
		}
	}
}
