package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
	"github.com/bench/bench/internal/render/figure"
	"github.com/bench/bench/internal/wording"
	"github.com/bench/bench/record"
)

const (
	notGraded   = "not graded"
	effectsNote = "The conditions' columns are medians, and delta compares them. Effect is estimated within tasks; ~ means that no difference was detected, ? that the runs cannot tell."
)

// overview has one row for each comparison.
func (r *Report) overview() render.Section {
	primary := r.Result.Primary
	s := render.Section{Title: "All comparisons", Notes: []string{"Effects against the baseline; ~ means that no difference was detected."}}
	s.Table.Columns = slices.Concat(render.Words("comparison", "verdict"), render.Figures("score", primary.Label(), "95% interval", "p", "n"))
	s.Table.Columns[5].Spare, s.Table.Columns[6].Spare = true, true
	for _, c := range r.Result.Comparisons {
		row := []render.Cell{{Text: caption.Subject(r.Result, c)}, {Text: prose.Words(c.Verdict), Tone: tone(c.Verdict)}, {Text: notGraded}}
		if score, ok := c.Metrics[record.Score]; ok {
			row[2] = figure.EffectCell(record.Score, score.Estimate, c.Verdict == analyze.Invalid)
		}
		s.Table.Add(append(row, estimateCells(c, primary, c.Metrics[primary])...)...)
	}
	return s
}

// differences compares the two sides of c, metric by metric.
func (r *Report) differences(c analyze.Comparison) render.Section {
	s := render.Section{Title: r.about(c, c.Condition+" against "+c.Baseline), Detail: len(r.Result.Comparisons) > fewClaims}
	if s.Detail {
		s.Items = grounds(wording.Of(r.Result, c))
	}
	s.Table.Columns = append(render.Words("metric"), render.Figures(c.Baseline, c.Condition, "delta", "effect", "95% interval", "p", "n")...)
	var unknown []string
	for _, info := range r.shownMetrics() {
		m := info.Metric
		d, ok := c.Metrics[m]
		if !ok {
			unknown = append(unknown, info.Label)
			continue
		}
		delta := render.Cell{Text: figure.Change(m, d.Delta), Value: d.Delta}
		s.Table.Add(slices.Concat(render.Texts(info.Label), medianCells(m, d), []render.Cell{delta}, estimateCells(c, m, d))...)
	}
	s.Notes = append([]string{effectsNote}, wording.Of(r.Result, c).Notes()...)
	if len(unknown) > 0 && unknown[0] == record.Score.Label() {
		s.Notes, unknown = append(s.Notes, "No task has a score under both conditions."), unknown[1:]
	}
	s.Notes = append(s.Notes, r.gaps(c.Agent, c.Model, unknown)...)
	return s
}

// about adds c's agent and model to a title, if the report has several.
func (r *Report) about(c analyze.Comparison, title string) string {
	return prose.Join(": ", caption.Agent(r.Result, c.Agent, c.Model), title)
}

func (r *Report) shownMetrics() []record.MetricInfo {
	return slices.DeleteFunc(slices.Clone(record.AllMetrics), func(info record.MetricInfo) bool {
		return info.Detail && info.Metric != r.Result.Primary
	})
}

type agentMetric struct {
	agent, model string
	metric       record.Metric
}

func inferredIn(runs []*record.Run) map[agentMetric]bool {
	inferred := map[agentMetric]bool{}
	for _, run := range runs {
		for _, m := range run.Inferred {
			inferred[agentMetric{run.Agent, run.Model, m}] = true
		}
	}
	return inferred
}

// gaps returns a note that names the metrics which were not recorded, and one that names those
// which bench had to infer for this agent.
func (r *Report) gaps(agent, model string, unknown []string) (notes []string) {
	if len(unknown) > 0 {
		notes = append(notes, "Not recorded: "+strings.Join(unknown, ", ")+".")
	}
	var inferred []string
	for _, info := range r.shownMetrics() {
		if r.inferred[agentMetric{agent, model, info.Metric}] {
			inferred = append(inferred, info.Label)
		}
	}
	if len(inferred) > 0 {
		notes = append(notes, "Inferred, since the agent gives no exact figure: "+strings.Join(inferred, ", ")+".")
	}
	return notes
}

func medianCells(m record.Metric, d analyze.Difference) []render.Cell {
	texts := figure.Values(m, d.BaselineMedian, d.Median)
	return []render.Cell{render.Figure(texts[0], d.BaselineMedian), render.Figure(texts[1], d.Median)}
}

// estimateCells are the effect, its interval, p and n.
func estimateCells(c analyze.Comparison, m record.Metric, d analyze.Difference) []render.Cell {
	if d.N == 0 {
		return render.Texts(figure.Unknown, figure.Unknown, figure.Unknown, figure.Unknown)
	}
	n := figure.IntCell(d.N)
	if d.BaselineN != d.N {
		n.Text = fmt.Sprintf("%d+%d", d.BaselineN, d.N)
	}
	return []render.Cell{
		figure.EffectCell(m, d.Estimate, c.Verdict == analyze.Invalid),
		{Text: figure.Interval(m, d.Estimate), Value: d.Low},
		{Text: figure.P(d.P), Value: d.P},
		n,
	}
}
