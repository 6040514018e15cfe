package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
	"github.com/bench/bench/internal/render/chart"
	"github.com/bench/bench/record"
)

// effectsChart shows every metric of a lone comparison, or the two metrics that
// the verdicts rest on for each of several. It is nil with nothing to show.
func (r *Report) effectsChart() *render.Chart {
	comparisons := r.Result.Comparisons
	score, effort := chart.ScorePanel(), chart.EffortPanel(r.Result.Primary)
	counts := chart.Panel{Title: "Difference per run; fewer is better"}
	if len(comparisons) == 1 {
		c := comparisons[0]
		effort.Title = "Change in effort; less is better"
		for _, info := range r.shownMetrics() {
			switch d := c.Metrics[info.Metric]; {
			case info.Metric == record.Score:
				score.Add(info.Label, c, info.Metric)
			case info.Relative:
				effort.Add(info.Label, c, info.Metric)
			case info.Metric != record.Denials || d.Effect != nil && *d.Effect != 0:
				counts.Add(info.Label, c, info.Metric)
			}
		}
	} else {
		for _, c := range comparisons {
			score.Add(caption.Subject(r.Result, c), c, record.Score)
			effort.Add(caption.Subject(r.Result, c), c, r.Result.Primary)
		}
	}
	svg := chart.Forest("Effects with their intervals. The tables below have the figures.", score, effort, counts)
	if svg == "" {
		return nil
	}
	title := "Effect of " + comparisons[0].Condition + " against " + comparisons[0].Baseline
	if caption.Condition(r.Result, comparisons[0]) != "" {
		title = "Effects against " + comparisons[0].Baseline
	}
	if r.Result.Invalid() {
		title += " (invalid)"
	}
	return &render.Chart{Title: title, SVG: svg, Caption: chart.ForestCaption}
}

// points draws one dot for each run that counts, with a chart for each of the main metrics.
func (r *Report) points(runs []*record.Run) render.Section {
	const mostCharts = 6
	type arm struct{ agent, model, condition string }
	arms := map[arm][]*record.Run{}
	for _, run := range runs {
		if key := (arm{run.Agent, run.Model, run.Condition}); run.Counts() {
			arms[key] = append(arms[key], run)
		}
	}
	s := render.Section{Title: "Every run", Notes: []string{chart.StripsCaption}}
	order := r.conditionOrder()
	for _, m := range r.mainMetrics(runs) {
		var strips []chart.Strip
		var heading string
		for _, sum := range r.Result.Summaries {
			strip, ok := newStrip(sum, m, arms[arm{sum.Agent, sum.Model, sum.Condition}])
			if !ok {
				continue
			}
			strip.Baseline = order[sum.Condition] == 0
			if cell := caption.Agent(r.Result, sum.Agent, sum.Model); cell != heading {
				strip.Heading, heading = cell, cell
			}
			strips = append(strips, strip)
		}
		if len(strips) > 0 && len(s.Charts) < mostCharts {
			s.Charts = append(s.Charts, render.Chart{Title: prose.Capital(m.Label()), SVG: chart.Strips(m, strips)})
		}
	}
	if total := len(r.Recording.Runs); len(runs) < total {
		s.Notes = append(s.Notes, fmt.Sprintf("Shortened to the first repeats, %d of %d runs. The medians are of all.", len(runs), total))
	}
	return s
}

func newStrip(sum analyze.Summary, m record.Metric, runs []*record.Run) (chart.Strip, bool) {
	level, ok := sum.Metrics[m]
	strip := chart.Strip{Label: sum.Condition, Median: level.Median}
	for _, run := range runs {
		if v, ok := run.Metrics[m]; ok {
			strip.Points = append(strip.Points, chart.Point{Value: v, Limit: run.Status == record.Limit})
		}
	}
	// The chart gives successive dots different heights. Sorting them by value keeps close values
	// from covering each other.
	slices.SortStableFunc(strip.Points, func(a, b chart.Point) int { return cmp.Compare(a.Value, b.Value) })
	return strip, ok
}
