package wording

import (
	"fmt"
	"math"
	"strconv"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

// Change writes an effect or a delta: "-31%" if relative, else "+0.25".
// It adds digits rather than round to zero, which would make an interval seem
// to reach 0 when it does not.
func Change(v float64, relative bool) string {
	sign := ""
	if v > 0 {
		sign = "+"
	} else if v < 0 {
		sign = "-"
	}
	return sign + size(v, relative)
}

func size(v float64, relative bool) string {
	amount, digits, unit := math.Abs(v), 2, ""
	if relative {
		amount, digits, unit = 100*amount, 0, "%"
	}
	for amount > 0 && amount < math.Pow10(-digits) && digits < 6 {
		digits++
	}
	return strconv.FormatFloat(amount, 'f', digits, 64) + unit
}

// P writes "p=0.012" or "p<0.001", and never rounds p across 0.05.
func P(p float64) string {
	switch {
	case p < 0.001:
		return "p<0.001"
	case p < stats.Alpha:
		return fmt.Sprintf("p=%.3f", min(p, 0.049))
	case p < 0.1:
		return fmt.Sprintf("p=%.3f", p)
	}
	return fmt.Sprintf("p=%.2f", p)
}

// describe writes an estimate that has an effect: "-28% (95% interval -40% to -10%, p=0.012)".
func describe(e analyze.Estimate, relative bool) string {
	return Change(*e.Effect, relative) + " (" + sureness(e, relative) + ")"
}

func sureness(e analyze.Estimate, relative bool) string {
	if e.Low == nil {
		return "too few runs for an interval"
	}
	return fmt.Sprintf("95%% interval %s to %s, %s", Change(*e.Low, relative), Change(*e.High, relative), P(*e.P))
}

func isRelative(metric record.Metric) bool {
	info, _ := metric.Info()
	return info.Relative
}

// Bill writes "over all tasks, the total cost rose by 60%".
func Bill(c analyze.BillChange) string {
	what, way := c.Measure.Label(), "rose"
	if c.Measure == analyze.WeightedTokens {
		what = "tokens, weighted as providers price them,"
	}
	if c.Total {
		what = "over all tasks, the total " + what
	}
	if c.Strict {
		what = "with failed runs earning no saving and " + what
	}
	if c.Change < 0 {
		way = "fell"
	}
	return fmt.Sprintf("%s %s by %s", what, way, size(c.Change, true))
}
