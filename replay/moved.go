package replay

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/record"
)

// movedFigures lists the figures of a run that differ between what was stored and what
// is measured now.
func movedFigures(stored, now *record.Run) []string {
	var moved []string
	add := func(name string, before, after any) {
		moved = append(moved, fmt.Sprintf("%s %v -> %v", name, before, after))
	}
	if stored.Status != now.Status {
		add("status", stored.Status, now.Status)
	}
	for _, info := range record.AllMetrics {
		before, had := stored.Metrics[info.Metric]
		after, has := now.Metrics[info.Metric]
		// Processors differ in the last digits of a sum of products.
		if had != has || math.Abs(before-after) > 1e-9*math.Abs(before) {
			add(string(info.Metric), figure(before, had), figure(after, has))
		}
	}
	for _, after := range now.Checks {
		i := slices.IndexFunc(stored.Checks, func(c record.CheckResult) bool { return c.Name == after.Name })
		if i >= 0 && checkScore(stored.Checks[i]) != checkScore(after) {
			add("check "+after.Name, checkScore(stored.Checks[i]), checkScore(after))
		}
	}
	if before, after := invalidating(stored), invalidating(now); !slices.Equal(before, after) {
		add("findings", before, after)
	}
	return moved
}

func figure(v float64, known bool) string {
	if !known {
		return "unknown"
	}
	return strconv.FormatFloat(v, 'g', 10, 64)
}

func checkScore(c record.CheckResult) string {
	if c.Score == nil {
		return figure(0, false)
	}
	return figure(*c.Score, true)
}

func invalidating(run *record.Run) []record.FindingKind {
	var kinds []record.FindingKind
	for _, f := range run.Findings {
		if measure.Invalidates(f.Kind) {
			kinds = append(kinds, f.Kind)
		}
	}
	return kinds
}
