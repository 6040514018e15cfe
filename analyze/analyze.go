package analyze

import (
	"github.com/bench/bench/internal/measure"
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
		for _, m := range s.comparers(c) {
			r.Comparisons = append(r.Comparisons, m.compare(r.Findings))
		}
	}
	if e.Kind == record.KindTrigger {
		r.Trigger = analyzeTrigger(e, runs)
	}
	if len(r.Comparisons) > 0 {
		r.Missing = s.comparisons - len(r.Comparisons)
		r.Resumed = s.timesResumed()
	}
	return r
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
