package record

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
)

// A Metric is a figure that a run can have. docs/reports.md defines each.
type Metric string

// The metrics.
const (
	Score            Metric = "score"
	Rounds           Metric = "rounds"
	Steps            Metric = "steps"
	ToolCalls        Metric = "tool_calls"
	Seconds          Metric = "seconds"
	Tokens           Metric = "tokens"
	UncachedTokens   Metric = "uncached_tokens"
	InputTokens      Metric = "input_tokens"
	CacheReadTokens  Metric = "cache_read_tokens"
	CacheWriteTokens Metric = "cache_write_tokens"
	OutputTokens     Metric = "output_tokens"
	CostUSD          Metric = "cost_usd"
	HelpCalls        Metric = "help_calls"
	Errors           Metric = "errors"
	Denials          Metric = "denials"
	RepeatedReads    Metric = "repeated_reads"
)

// MetricInfo says how a metric is compared and shown.
type MetricInfo struct {
	Metric Metric
	Label  string
	// Relative metrics are compared as ratios, the others as differences.
	Relative     bool
	HigherBetter bool
	// Detail marks a metric that summaries leave out.
	Detail bool
}

// AllMetrics lists the metrics in the order in which they are shown.
var AllMetrics = []MetricInfo{
	{Metric: Score, Label: "score", HigherBetter: true},
	{Metric: Tokens, Label: "tokens", Relative: true},
	{Metric: UncachedTokens, Label: "uncached tokens", Relative: true},
	{Metric: CostUSD, Label: "cost", Relative: true},
	{Metric: Seconds, Label: "time", Relative: true},
	{Metric: Rounds, Label: "rounds", Relative: true},
	{Metric: Steps, Label: "steps", Relative: true},
	{Metric: ToolCalls, Label: "tool calls", Relative: true},
	{Metric: HelpCalls, Label: "help calls"},
	{Metric: Errors, Label: "errors"},
	{Metric: Denials, Label: "denials"},
	{Metric: RepeatedReads, Label: "repeated reads"},
	{Metric: InputTokens, Label: "input tokens", Relative: true, Detail: true},
	{Metric: CacheReadTokens, Label: "cache read tokens", Relative: true, Detail: true},
	{Metric: CacheWriteTokens, Label: "cache write tokens", Relative: true, Detail: true},
	{Metric: OutputTokens, Label: "output tokens", Relative: true, Detail: true},
}

// Info describes m, and reports whether it is a metric at all.
func (m Metric) Info() (MetricInfo, bool) {
	i := slices.IndexFunc(AllMetrics, func(info MetricInfo) bool { return info.Metric == m })
	if i < 0 {
		return MetricInfo{}, false
	}
	return AllMetrics[i], true
}

// Label is m's name in a sentence or a table.
func (m Metric) Label() string {
	info, _ := m.Info()
	return cmp.Or(info.Label, string(m))
}

// Metrics holds the finite figures of one run. A figure that the recording
// cannot tell is absent here and null in JSON, never 0.
type Metrics map[Metric]float64

// MarshalJSON writes every metric, in the order of AllMetrics.
func (m Metrics) MarshalJSON() ([]byte, error) {
	b := []byte{'{'}
	for i, info := range AllMetrics {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(strconv.AppendQuote(b, string(info.Metric)), ':')
		if v, ok := m[info.Metric]; ok {
			b = strconv.AppendFloat(b, v, 'f', -1, 64)
		} else {
			b = append(b, "null"...)
		}
	}
	return append(b, '}'), nil
}

// UnmarshalJSON leaves out the figures that are null.
func (m *Metrics) UnmarshalJSON(data []byte) error {
	var figures map[Metric]*float64
	if err := json.Unmarshal(data, &figures); err != nil {
		return err
	}
	*m = make(Metrics, len(figures))
	for metric, v := range figures {
		if v != nil {
			(*m)[metric] = *v
		}
	}
	return nil
}
