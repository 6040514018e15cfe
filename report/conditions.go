package report

import (
	"fmt"
	"slices"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
	"github.com/bench/bench/internal/render/figure"
	"github.com/bench/bench/record"
)

// arm names a condition, with its agent and model if the report has several.
func (r *Report) arm(s analyze.Summary) string {
	return prose.Join(", ", caption.Agent(r.Result, s.Agent, s.Model), s.Condition)
}

// levels gives the figures of each condition that has nothing to be compared with, such as the
// only one of a recording.
func (r *Report) levels() []render.Section {
	var sections []render.Section
	for _, sum := range r.Result.Summaries {
		if slices.ContainsFunc(r.Result.Comparisons, func(c analyze.Comparison) bool {
			return c.Agent == sum.Agent && c.Model == sum.Model && (c.Baseline == sum.Condition || c.Condition == sum.Condition)
		}) {
			continue
		}
		s := render.Section{Title: prose.Join(" ", "Figures", enclosed(r.arm(sum)))}
		s.Table.Columns = append(render.Words("metric"), render.Figures("median", "least", "most", "n")...)
		var unknown []string
		for _, info := range r.shownMetrics() {
			if level, ok := sum.Metrics[info.Metric]; ok {
				texts := figure.Values(info.Metric, level.Median, level.Min, level.Max)
				s.Table.Add(slices.Concat(render.Texts(info.Label), render.Texts(texts...), []render.Cell{figure.IntCell(level.N)})...)
			} else if info.Metric != record.Score {
				unknown = append(unknown, info.Label)
			}
		}
		s.Notes = r.gaps(sum.Agent, sum.Model, unknown)
		sections = append(sections, s)
	}
	return sections
}

func enclosed(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}

// passRates says how the runs of each condition ended.
func (r *Report) passRates() render.Section {
	k := r.commonK()
	s := render.Section{Title: "Pass rates"}
	s.Table.Columns = append(render.Words("condition"), render.Figures("runs", "passed", "95% interval")...)
	if k > 1 {
		s.Table.Columns = append(s.Table.Columns, render.Figures(fmt.Sprintf("pass@%d", k), fmt.Sprintf("pass^%d", k))...)
		s.Notes = append(s.Notes, fmt.Sprintf("pass@%d is the chance that one or more of %[1]d runs of a task pass, pass^%[1]d that all do.", k))
	}
	s.Table.Columns = append(s.Table.Columns, render.Figures("skill used")...)
	for _, sum := range r.Result.Summaries {
		none := notGraded
		if _, scored := sum.Metrics[record.Score]; scored { // an imported CSV table may have scores, and not say which runs passed
			none = figure.Unknown
		}
		row := append([]render.Cell{{Text: r.arm(sum)}, figure.IntCell(sum.Runs)}, figure.RateCells(sum.Pass, none)...)
		if k > 1 {
			row = append(row, passKCells(sum, k)...)
		}
		used := render.Cell{Text: "-"}
		if p := sum.SkillUsed; p != nil {
			used = render.Figure(fmt.Sprintf("%d/%d", p.Count, p.N), p.Rate)
		}
		s.Table.Add(append(row, used)...)
		if sum.Limits > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("%s: %s hit a limit, graded and kept.", r.arm(sum), prose.Count(sum.Limits, "run")))
		}
		if sum.LeftOut > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("%s: %s left out, incomplete or stopped by a fault that is not the agent's.", r.arm(sum), prose.Count(sum.LeftOut, "run")))
		}
	}
	return s
}

// commonK is the largest k for which every graded condition has pass@k.
func (r *Report) commonK() int {
	k := 0
	for _, sum := range r.Result.Summaries {
		if n := len(sum.PassK); n > 0 && (k == 0 || n < k) {
			k = n
		}
	}
	return k
}

func passKCells(sum analyze.Summary, k int) []render.Cell {
	if len(sum.PassK) < k {
		return render.Texts("", "")
	}
	p := sum.PassK[k-1]
	return []render.Cell{render.Figure(figure.Percent(p.Any), p.Any), render.Figure(figure.Percent(p.All), p.All)}
}
