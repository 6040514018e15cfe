// Package figure writes numbers for people to read. What is not known is
// Unknown, and no figure other than 0 is rounded to 0.
package figure

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/wording"
	"github.com/bench/bench/record"
)

// Unknown stands for a figure that the runs cannot tell.
const Unknown = "?"

// noise is the size below which a value is taken for 0, since rounding in arithmetic leaves
// such remainders.
const noise = 1e-9

// Value writes one value of a metric.
func Value(m record.Metric, v float64) string { return Values(m, v)[0] }

// Values writes values of a metric on one scale, so that they compare at a glance.
func Values(m record.Metric, values ...float64) []string {
	least := math.Inf(1)
	for _, v := range values {
		if v != 0 {
			least = min(least, math.Abs(v))
		}
	}
	texts := make([]string, len(values))
	for i, v := range values {
		switch {
		case m == record.Score:
			texts[i] = decimals(v, 2)
		case m == record.CostUSD:
			texts[i] = "$" + decimals(v, max(2, places(least)))
		case m == record.Seconds:
			texts[i] = decimals(v, places(least)) + "s"
		case v != 0 && least >= 1e6:
			texts[i] = decimals(v/1e6, places(least/1e6)) + "M"
		case v != 0 && least >= 1e4:
			texts[i] = decimals(v/1e3, places(least/1e3)) + "k"
		default:
			texts[i] = strings.TrimSuffix(decimals(v, min(1, places(least))), ".0")
		}
	}
	return texts
}

// places is the number of decimals that gives v three digits, up to three.
func places(v float64) int {
	if math.IsInf(v, 0) {
		return 0
	}
	return min(3, max(0, 2-int(math.Floor(math.Log10(v)))))
}

// decimals writes v with n decimals, or with more if it would read as 0.
func decimals(v float64, n int) string {
	if math.Abs(v) < noise {
		v = 0
	}
	for v != 0 && math.Abs(v)*math.Pow10(n) <= 0.5 {
		n++
	}
	return strconv.FormatFloat(v, 'f', n, 64)
}

// Change writes a delta, an effect or an end of an interval.
func Change(m record.Metric, v *float64) string {
	if v == nil {
		return Unknown
	}
	info, _ := m.Info()
	count := !info.Relative && m != record.Score
	switch size := math.Abs(*v); {
	case size < noise && count:
		return "0.0"
	case size < noise:
		return wording.Change(0, info.Relative)
	case info.Relative && size >= 100:
		return ">+9999%"
	case count && size >= 0.1:
		return fmt.Sprintf("%+.1f", *v)
	}
	return wording.Change(*v, info.Relative)
}

// Effect writes an estimate's effect, after a "~" unless a difference was detected.
func Effect(m record.Metric, e analyze.Estimate) string {
	if e.Effect == nil || e.Significant() {
		return Change(m, e.Effect)
	}
	return "~ " + Change(m, e.Effect)
}

// Interval writes an estimate's interval.
func Interval(m record.Metric, e analyze.Estimate) string {
	if e.Low == nil || e.High == nil {
		return Unknown
	}
	return Change(m, e.Low) + " to " + Change(m, e.High)
}

// P writes a p-value.
func P(p *float64) string {
	if p == nil {
		return Unknown
	}
	return strings.TrimLeft(wording.P(*p), "p=")
}

// Percent writes a share from 0 to 1. Only the whole is 100%.
func Percent(share float64) string {
	if share > 0.99 && share < 1-noise {
		return ">99%"
	}
	return decimals(share*100, 0) + "%"
}
