package replay

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/record"
)

// halvedTokens has 80 blocks in which every condition but plain takes half the tokens.
func halvedTokens(change func(*record.Run), conditions ...string) *Recording {
	r := &Recording{Experiment: &record.Experiment{Kind: record.KindCompare}}
	for i, name := range append([]string{record.Plain}, conditions...) {
		r.Experiment.Conditions = append(r.Experiment.Conditions, record.Condition{Name: name})
		for n := range 80 {
			noise := 1 + 0.05*math.Sin(float64(n*(i+2)))
			run := &record.Run{
				Condition: name, Task: fmt.Sprint("t", n%4), Repeat: n/4 + 1, Stop: record.Stop{Status: record.Completed},
				Metrics: record.Metrics{record.Score: 1, record.Tokens: 1000 * noise / float64(min(i+1, 2)), record.CostUSD: noise},
			}
			if i > 0 {
				change(run)
			}
			r.Runs = append(r.Runs, run)
		}
	}
	return r
}

func TestGatesSeeThroughASaving(t *testing.T) {
	costs := func(factor float64) *Recording {
		return halvedTokens(func(r *record.Run) { r.Metrics[record.CostUSD] *= factor }, record.Guided)
	}
	quitter := halvedTokens(func(r *record.Run) {
		r.Metrics[record.Tokens] *= 2
		if r.Repeat <= 4 {
			r.Metrics[record.Tokens], r.Metrics[record.Score] = 1, 0
		}
	}, record.Guided)
	crasher := halvedTokens(func(r *record.Run) { r.Crashed = r.Repeat <= 3 }, record.Guided)
	nearMisses := halvedTokens(func(r *record.Run) { r.Metrics[record.Score] = 0.95 }, record.Guided)
	for _, r := range nearMisses.Runs {
		r.Passed = new(r.Condition == record.Plain)
	}
	earlyStops := halvedTokens(func(r *record.Run) {
		if r.Repeat <= 12 {
			r.Status, r.Metrics[record.Tokens] = record.Limit, 10
		}
	}, record.Guided)
	withPlacebo := halvedTokens(func(*record.Run) {}, record.Guided, record.Placebo)
	for _, c := range []struct {
		recording *Recording
		rule      string
		held      bool
		says      string
	}{
		{costs(0.5), "not-worse", true, ""},
		{costs(1.6), "not-worse", false, "cost rose by 60%"},
		{costs(1.6), "not-worse:30%", false, "cost rose by 60%"},
		{costs(1.1), "not-worse", false, "cost rose by 10%"},
		{costs(1.1), "not-worse:30%", true, ""},
		{quitter, "tokens<=-10%", false, "failed runs earning no saving"},
		{halvedTokens(func(r *record.Run) { r.Metrics[record.Tokens] *= 2; r.Metrics[record.CostUSD] *= 1.03 }, record.Guided), "not-worse", true, ""},
		{halvedTokens(func(r *record.Run) { r.Crashed = r.Task == "t0" }, record.Guided), "not-worse:0.9", false, "failed the task `t0` in every run"},
		{nearMisses, "not-worse", false, "the pass rate changed by -1.00"},
		{earlyStops, "guided.tokens<=100", false, "median tokens of guided is"},
		{crasher, "not-worse", false, "counted as failures"},
		{withPlacebo, "tokens<=-10%", false, "the placebo may do as well"},
		{withPlacebo, "tokens<=10%", true, ""},
	} {
		gate, err := ParseGate(c.rule)
		if err != nil {
			t.Fatal(err)
		}
		got := gate.Apply(c.recording, analyze.Analyze(c.recording.Experiment, c.recording.Runs))
		if got.Held != c.held || !strings.Contains(got.Text, c.says) {
			t.Errorf("got %+v, want held: %v, with %q", got, c.held, c.says)
		}
	}
}
