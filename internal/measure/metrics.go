package measure

import (
	"cmp"
	"maps"
	"math"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// metrics returns the run's metrics but its score, and names the inexact ones.
func (m *Meter) metrics(t transcript.Trace) (record.Metrics, []record.Metric) {
	f := make(record.Metrics, len(record.AllMetrics))
	counted := t.Format != "" && t.Accuracy.Calls < transcript.Partial
	if t.Rounds != nil {
		f[record.Rounds] = float64(*t.Rounds)
	}
	if t.Steps != nil {
		f[record.Steps] = float64(*t.Steps)
	} else if t.Rounds != nil && counted {
		f[record.Steps] = float64(*t.Rounds + m.toolCalls)
	}
	if counted {
		f[record.ToolCalls] = float64(m.toolCalls)
		f[record.HelpCalls] = float64(m.helpCalls)
		f[record.Errors] = float64(m.errors)
		f[record.RepeatedReads] = float64(m.repeatedReads)
	}
	if counted && t.Accuracy.Calls == transcript.Exact {
		f[record.Denials] = float64(m.denials + t.Denials)
	}
	if t.Seconds != nil {
		f[record.Seconds] = *t.Seconds
	}
	if t.Usage != nil {
		addUsage(f, *t.Usage)
		addCost(f, m.e, *t.Usage, m.run.Model, t.Model)
	}
	if t.CostUSD != nil {
		f[record.CostUSD] = *t.CostUSD
	}
	maps.DeleteFunc(f, func(_ record.Metric, v float64) bool { return !(v >= 0) || math.IsInf(v, 0) })
	return f, m.inexact(t, f)
}

// inexact returns the metrics that are known but estimated, because the transcript lacks
// some of what they count.
func (m *Meter) inexact(t transcript.Trace, f record.Metrics) (inferred []record.Metric) {
	mark := func(inexact bool, metrics ...record.Metric) {
		for _, metric := range metrics {
			if _, known := f[metric]; inexact && known {
				inferred = append(inferred, metric)
			}
		}
	}
	rounds, calls := t.Accuracy.Rounds != transcript.Exact, t.Accuracy.Calls != transcript.Exact
	mark(rounds, record.Rounds)
	mark(rounds || calls, record.Steps)
	mark(calls, record.ToolCalls, record.HelpCalls)
	mark(calls || m.inferred, record.Errors)
	mark(t.Accuracy.Usage != transcript.Exact, record.Tokens, record.UncachedTokens, record.InputTokens, record.CacheReadTokens,
		record.CacheWriteTokens, record.OutputTokens, record.CostUSD)
	return inferred
}

func addUsage(f record.Metrics, u record.Usage) {
	f[record.Tokens] = float64(u.Total())
	f[record.UncachedTokens] = float64(u.Total() - u.CacheRead)
	f[record.InputTokens] = float64(u.Input)
	f[record.CacheReadTokens] = float64(u.CacheRead)
	f[record.CacheWriteTokens] = float64(u.CacheWrite)
	f[record.OutputTokens] = float64(u.Output)
}

// addCost sets the cost at the price of the model that was asked for, else of the model
// used, else at the default price.
func addCost(f record.Metrics, e *record.Experiment, u record.Usage, asked, used string) {
	for _, name := range []string{cmp.Or(asked, used), used, ""} {
		if price, ok := e.Prices[name]; ok {
			f[record.CostUSD] = price.Cost(u)
			return
		}
	}
}

// AddCost gives a cost to a run that was saved before its experiment had prices.
func AddCost(e *record.Experiment, run *record.Run) {
	f := run.Metrics
	_, priced := f[record.CostUSD]
	if _, metered := f[record.Tokens]; metered && !priced {
		addCost(f, e, record.Usage{
			Input: int64(f[record.InputTokens]), CacheRead: int64(f[record.CacheReadTokens]),
			CacheWrite: int64(f[record.CacheWriteTokens]), Output: int64(f[record.OutputTokens]),
		}, run.Model, run.ModelUsed)
	}
}
