// Package report turns a recording into one model, and writes that model as a
// table, Markdown, JSON, CSV, JUnit or HTML. Only HTML reads the transcripts.
//
// No format shows a secret or a home path, or lets an agent's text act as
// markup: all text passes through package render.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// A Report is all that is said of one recording.
type Report struct {
	Recording *replay.Recording
	Result    *analyze.Result
	Gates     []replay.GateResult
	Claims    []Claim

	sections []render.Section // those that depend on the kind of experiment
	inferred map[agentMetric]bool
}

// A Tone says whether a verdict is good news: "good", "bad", "warn", or empty for neither.
type Tone string

// A Claim is an answer to the experiment's question.
type Claim struct {
	// Subject says what the claim is about, where there are several.
	Subject string
	// Verdict has a few words, for a label or a badge.
	Verdict  string
	Tone     Tone
	Sentence string
	// Control marks a claim about a placebo, which the report's verdict leaves out.
	Control bool
	// Advice says what to do next, and Command is what to type for it.
	Advice  string
	Command string

	explanation string        // Sentence, less a verdict that opens it
	grounds     []render.Item // the conclusions that the verdict rests on
}

// New analyses a recording and applies the gates to it.
func New(rec *replay.Recording, gates []replay.Gate) *Report {
	r := &Report{Recording: rec, Result: analyze.Analyze(rec.Experiment, rec.Runs), inferred: inferredIn(rec.Runs)}
	for _, gate := range gates {
		r.Gates = append(r.Gates, gate.Apply(rec, r.Result))
	}
	if r.Result.Trigger != nil {
		r.summarizeTrigger()
	} else {
		r.summarizeComparisons()
	}
	return r
}

// NewAll is New for each of recs. A rule for trigger experiments is not applied to a
// comparison, nor the reverse, provided that recs has a recording that the rule is
// for. Otherwise it is applied, and fails.
func NewAll(recs []*replay.Recording, gates []replay.Gate) []*Report {
	reports := make([]*Report, len(recs))
	for i, rec := range recs {
		reports[i] = New(rec, slices.DeleteFunc(slices.Clone(gates), func(g replay.Gate) bool {
			isFor := func(r *replay.Recording) bool { return g.Trigger == (r.Experiment.Kind == record.KindTrigger) }
			return !isFor(rec) && slices.ContainsFunc(recs, isFor)
		}))
	}
	return reports
}

// Name is the suite's name, or else that of the recording's folder.
func (r *Report) Name() string {
	return cmp.Or(r.Recording.Experiment.Suite.Name, caption.Folder(r.Recording))
}

// Simulated reports whether any run had no real model behind it.
func (r *Report) Simulated() bool { return caption.Simulated(r.Result) }

// Verdict returns the verdict that all the claims share, or else a count of each. For a
// recording that is damaged or stale it returns that word, since its figures cannot be
// trusted.
func (r *Report) Verdict() (string, Tone) {
	if i := slices.IndexFunc(r.Recording.Problems, replay.Problem.Fails); i >= 0 {
		return string(r.Recording.Problems[i].Kind), Tone(render.Bad)
	}
	if r.Result.Invalid() {
		return string(analyze.Invalid), Tone(render.Bad)
	}
	return tally(slices.DeleteFunc(slices.Clone(r.Claims), func(c Claim) bool { return c.Control }))
}

// tally returns the verdict that all claims share, or else how many have each.
func tally(claims []Claim) (string, Tone) {
	var verdicts []string
	counts := map[string]int{}
	for _, c := range claims {
		counts[c.Verdict]++
		if counts[c.Verdict] == 1 {
			verdicts = append(verdicts, c.Verdict)
		}
	}
	switch len(verdicts) {
	case 0:
		return noVerdict, ""
	case 1:
		return verdicts[0], claims[0].Tone
	}
	slices.SortStableFunc(verdicts, func(a, b string) int { return counts[b] - counts[a] })
	for i, verdict := range verdicts {
		verdicts[i] = fmt.Sprintf("%d %s", counts[verdict], verdict)
	}
	return strings.Join(verdicts, ", "), Tone(render.Warn)
}
