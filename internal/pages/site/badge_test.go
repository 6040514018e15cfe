package site

import (
	"encoding/xml"
	"testing"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/report"
)

func TestBadgeClaimsNoMoreThanTheVerdict(t *testing.T) {
	for want, change := range map[string]func(*report.Report){
		"better on 4 tasks": func(*report.Report) {},
		"better on 4 tasks, against old_skill": func(r *report.Report) {
			r.Recording.Experiment.Conditions[0].Guidance = []record.Guidance{{Name: "<old>&"}}
		},
		"1 better, 1 inconclusive": func(r *report.Report) {
			r.Claims = append(r.Claims, report.Claim{Verdict: "inconclusive"})
			r.Result.Comparisons = append(r.Result.Comparisons, analyze.Comparison{})
		},
		"simulated: better on 4 tasks": func(r *report.Report) { r.Result.Findings = []record.AuditFinding{{Kind: record.Simulated}} },
		"partial: better on 4 tasks":   func(r *report.Report) { r.Recording.Problems = []replay.Problem{{Kind: replay.Partial}} },
		"invalid":                      func(r *report.Report) { r.Result.Findings = []record.AuditFinding{{Invalid: true}} },
		"stale":                        func(r *report.Report) { r.Recording.Problems = []replay.Problem{{Kind: replay.Stale}} },
	} {
		r := &report.Report{
			Recording: &replay.Recording{Experiment: &record.Experiment{Conditions: make([]record.Condition, 2)}},
			Result:    &analyze.Result{Comparisons: []analyze.Comparison{{Baseline: "old_skill", General: analyze.General{Tasks: 4}}}},
			Claims:    []report.Claim{{Verdict: "better", Tone: report.Tone(render.Good)}},
		}
		change(r)
		b := newBadge(r)
		green := b.color == "#0d7345"
		if err := xml.Unmarshal([]byte(b.svg()), new(struct{})); err != nil || b.message != want || green != (want[0] == 'b') {
			t.Errorf("got %+v (%v), want %q", b, err, want)
		}
	}
}
