package analyze

import "github.com/bench/bench/record"

// checkPlacebo withholds a gain unless the condition also beats its placebo, in
// the score or in the effort that gained.
func (m *comparer) checkPlacebo(d *decision) {
	if m.placebo == nil || d.verdict != Better && d.verdict != Cheaper {
		return
	}
	var matched Objection
	for _, gain := range []struct {
		metric record.Metric
		outcome
	}{{record.Score, d.score}, {m.primary, d.effort}} {
		if gain.verdict != Better {
			continue
		}
		f := figureOf(gain.metric)
		matched = Objection{Metric: gain.metric, Estimate: m.overPlacebo(f)}
		if matched.Significant() && (*matched.Effect > 0) == f.share {
			return
		}
	}
	d.withhold(Inconclusive, PlaceboMatches, matched)
}

// overPlacebo is the effect on a figure with the placebo as the baseline: as
// measured or by the strict count, whichever is less in the condition's favour.
func (m *comparer) overPlacebo(f figure) Estimate {
	measured := m.placebo.contrast(f)
	strict, _ := m.placebo.recount(measured, m.placebo.strict)
	a, b := measured.estimate(m.guard), strict.estimate(m.guard)
	if a.Low == nil || b.Low != nil && (f.share && *a.Low <= *b.Low || !f.share && *a.High >= *b.High) {
		return a
	}
	return b
}
