package replay

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/wording"
	"github.com/bench/bench/record"
)

// A rule can name these two rates as it would a metric.
const (
	passRate                = analyze.PassRate
	skillUsed record.Metric = "skill_used"
)

// boundGate reads a rule on METRIC, median.METRIC or CONDITION.METRIC.
func boundGate(subject string, b bound) (Gate, error) {
	dot := strings.LastIndex(subject, ".")
	info, err := gateMetric(subject[dot+1:])
	if err != nil {
		return Gate{}, err
	}
	if b.percent && !info.Relative && !info.HigherBetter {
		return Gate{}, fmt.Errorf("%s is a count, so give a number without %%", info.Metric)
	}
	if info.HigherBetter && (b.value > 1 || b.value < -1) {
		return Gate{}, fmt.Errorf("%s runs from 0 to 1, so write 0.9 or 90%%", info.Metric)
	}
	prefix := subject[:max(dot, 0)]
	switch {
	case prefix != "" && prefix != "median":
		return levelGate(prefix, info, b)
	case info.Metric == skillUsed:
		return Gate{}, errors.New("name the condition, as in 'guided.skill_used>=0.8'")
	case prefix == "median":
		return Gate{apply: eachComparison(func(r *analyze.Result, c analyze.Comparison) ruleOutcome { return deltaOutcome(r, c, info, b) })}, nil
	case info.Relative && !b.percent && (b.value > 0 || b.value <= -1):
		return Gate{}, fmt.Errorf("%s is compared as a ratio, so give a percentage such as -10%%; for a level, write guided.%[1]s", info.Metric)
	}
	return Gate{test: true, apply: eachComparison(func(r *analyze.Result, c analyze.Comparison) ruleOutcome { return intervalOutcome(r, c, info, b) })}, nil
}

func gateMetric(name string) (record.MetricInfo, error) {
	metric := record.Metric(strings.ToLower(name))
	if metric == passRate || metric == skillUsed {
		return record.MetricInfo{Metric: metric, HigherBetter: true}, nil
	}
	if info, ok := metric.Info(); ok {
		return info, nil
	}
	return record.MetricInfo{}, fmt.Errorf("%q is not a metric; use %s, %s or %s", name, metricNames(), passRate, skillUsed)
}

func metricNames() string {
	var names []string
	for _, info := range record.AllMetrics {
		names = append(names, string(info.Metric))
	}
	return strings.Join(names, ", ")
}

// differenceIn returns the difference in a metric, or why there is none to go by.
func differenceIn(r *analyze.Result, c analyze.Comparison, metric record.Metric) (d analyze.Difference, unknown string) {
	if metric == passRate && c.Pass != nil {
		return *c.Pass, ""
	}
	d, ok := c.Metrics[metric]
	if !ok {
		return d, fmt.Sprintf("%s was not recorded under both conditions", metric)
	}
	baseline, treated := r.Sides(c)
	return d, tooOftenUnknown(metric, baseline, treated)
}

// strictly goes before the text of a rule that holds as measured and fails by the strict count.
const strictly = "with unfinished runs counted as failures and failed runs earning no saving, "

// bothCounts applies a rule to a difference as measured, and then by the strict count.
func bothCounts(r *analyze.Result, c analyze.Comparison, metric record.Metric, rule func(analyze.Difference) ruleOutcome) ruleOutcome {
	d, unknown := differenceIn(r, c, metric)
	if unknown != "" {
		return ruleOutcome{text: unknown}
	}
	measured := rule(d)
	if !measured.held || d.Strict == nil {
		return measured
	}
	if strict := rule(*d.Strict); !strict.held {
		return ruleOutcome{text: strictly + strict.text}
	}
	return measured
}

// intervalOutcome judges the end of the interval that is least in the rule's favour.
func intervalOutcome(r *analyze.Result, c analyze.Comparison, info record.MetricInfo, b bound) ruleOutcome {
	return bothCounts(r, c, info.Metric, func(d analyze.Difference) ruleOutcome {
		if d.Low == nil {
			return ruleOutcome{text: fmt.Sprintf("%s has too few runs for an interval", info.Metric)}
		}
		end, side := *d.Low, "least"
		if b.upper {
			end, side = *d.High, "most"
		}
		text := fmt.Sprintf("%s changed by %s, and by the 95%% interval at %s %s",
			info.Metric, wording.Change(*d.Effect, info.Relative), side, b.showChange(end, info.Relative))
		asksForGain := b.upper != info.HigherBetter && (b.upper && b.value < 0 || !b.upper && b.value > 0 || !b.admits(0))
		if over := d.OverPlacebo; b.admits(end) && asksForGain && over != nil && (!over.Significant() || (*over.Effect < 0) != b.upper) {
			return ruleOutcome{text: text + ", but the placebo may do as well"}
		}
		return ruleOutcome{b.admits(end), text}
	})
}

// deltaOutcome judges the change in the median: as a ratio if the bound is a
// percentage, else in the metric's own unit.
func deltaOutcome(r *analyze.Result, c analyze.Comparison, info record.MetricInfo, b bound) ruleOutcome {
	return bothCounts(r, c, info.Metric, func(d analyze.Difference) ruleOutcome {
		delta, ratio := d.Median-d.BaselineMedian, info.Relative && b.percent
		if ratio && d.Delta == nil {
			return ruleOutcome{!b.upper, fmt.Sprintf("median %s rose from 0", info.Metric)}
		}
		if ratio {
			delta = *d.Delta
		}
		return ruleOutcome{b.admits(delta), fmt.Sprintf("median %s changed by %s", info.Metric, b.showChange(delta, ratio))}
	})
}
