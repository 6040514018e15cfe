package analyze

import (
	"cmp"
	"fmt"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/record"
)

// Analyze audits the runs, describes each condition and compares it with the
// baseline. The order of runs does not matter.
func Analyze(e *record.Experiment, runs []*record.Run) *Result {
	s := newStudy(e, runs)
	r := &Result{
		Primary:     s.primary,
		MinEffect:   s.minEffect,
		Summaries:   []Summary{},
		Comparisons: []Comparison{},
		Findings:    append([]record.AuditFinding{}, measure.Audit(e, runs)...),
	}
	for _, c := range s.cells {
		for _, a := range c.arms {
			r.Summaries = append(r.Summaries, summarize(c, a))
		}
		if e.Kind == record.KindTrigger {
			continue
		}
		for _, m := range s.matches(c) {
			r.Comparisons = append(r.Comparisons, m.compare(r.Findings))
		}
		r.Notes = append(r.Notes, s.missing(c)...)
	}
	if e.Kind == record.KindTrigger {
		r.Trigger = analyzeTrigger(e, runs)
	}
	if len(r.Comparisons) > 0 {
		r.Missing = s.comparisons - len(r.Comparisons)
		r.Notes = append(r.Notes, s.notes()...)
	}
	return r
}

// missing says which conditions of a cell have nothing to be compared with.
func (s *study) missing(c *cell) []string {
	var notes []string
	for _, name := range s.conditions {
		if c.arm(name) != nil {
			continue
		}
		note := fmt.Sprintf("%s has no runs", name)
		if len(s.cells) > 1 {
			note += " with " + c.String()
		}
		notes = append(notes, note+", so nothing is compared with it.")
	}
	return notes
}

// notes says what the intervals allow for, beyond one comparison seen once.
func (s *study) notes() []string {
	var notes []string
	if s.primary != cmp.Or(s.design.Primary, record.Tokens) {
		notes = append(notes, fmt.Sprintf("No run has tokens, so effort is judged by %s.", s.primary.Label()))
	}
	if s.comparisons > 1 {
		notes = append(notes, fmt.Sprintf("The %d comparisons share one 5%% chance of a false claim; intervals and p allow for that.", s.comparisons))
	}
	if s.design.Auto {
		notes = append(notes, "The result was checked as the runs came in; intervals and p allow for every check.")
	}
	if n := s.timesResumed(); n > 0 {
		notes = append(notes, fmt.Sprintf("Runs were added after the result could be seen (%s). Intervals and p allow for that, so the chance of a false claim over all those reports stays within 5%%.", prose.Count(n, "time")))
	}
	return notes
}

// timesResumed counts the results that could be seen before runs were added.
func (s *study) timesResumed() int {
	blocks := 0
	for _, c := range s.cells {
		blocks = max(blocks, c.blocks)
	}
	n := len(s.design.Looks)
	for _, stop := range s.design.Stops {
		if stop < blocks {
			n++
		}
	}
	return n
}
