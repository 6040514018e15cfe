// Package caption names a recording and its comparisons in titles, rows and charts.
// A report and the pages that list many reports share it, so that they agree.
package caption

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// Folder is the name of the recording's folder or file.
func Folder(rec *replay.Recording) string {
	dir, err := filepath.Abs(rec.Dir)
	if err != nil {
		dir = rec.Dir
	}
	return filepath.Base(dir)
}

// Date is the day of the experiment in UTC, or "" if that is not known.
func Date(rec *replay.Recording) string {
	if created := rec.Experiment.Created; !created.IsZero() {
		return created.UTC().Format(time.DateOnly)
	}
	return ""
}

// Simulated reports whether any run had no real model behind it.
func Simulated(r *analyze.Result) bool {
	return slices.ContainsFunc(r.Findings, func(f record.AuditFinding) bool { return f.Kind == record.Simulated })
}

// Marked adds to a title that the runs are simulated, if they are.
func Marked(r *analyze.Result, text string) string {
	if Simulated(r) {
		return text + " (simulated)"
	}
	return text
}

// Verdict adds to a verdict that the runs are simulated or not all there, if they are.
func Verdict(rec *replay.Recording, r *analyze.Result, verdict string) string {
	if rec.Has(replay.Partial) {
		verdict += ", partial"
	}
	return Marked(r, verdict)
}

// Subject returns the agent, model and condition of c, leaving out those that all
// the comparisons share.
func Subject(r *analyze.Result, c analyze.Comparison) string {
	return prose.Join(", ", Agent(r, c.Agent, c.Model), Condition(r, c))
}

// Agent names an agent and model, unless the result has no other.
func Agent(r *analyze.Result, agent, model string) string {
	if slices.ContainsFunc(r.Summaries, func(s analyze.Summary) bool { return s.Agent != agent || s.Model != model }) {
		return prose.Join(" ", agent, model)
	}
	return ""
}

// Condition names c's condition, unless every comparison has the same.
func Condition(r *analyze.Result, c analyze.Comparison) string {
	if slices.ContainsFunc(r.Comparisons, func(other analyze.Comparison) bool { return other.Condition != c.Condition }) {
		return c.Condition
	}
	return ""
}
