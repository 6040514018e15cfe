package site

import (
	"cmp"
	"fmt"
	"html/template"
	"path"
	"slices"
	"strings"

	"github.com/bench/bench/internal/pages/history"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
	"github.com/bench/bench/internal/render/chart"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/report"
)

// A series is the experiments on one skill with one suite, newest first.
// Simulated ones form their own.
type series struct {
	title     string
	badgePath string
	reports   []*report.Report
}

func allSeries(reports []*report.Report) []*series {
	var all []*series
	byTitle, taken := map[string]*series{}, names{}
	for _, r := range slices.Backward(reports) {
		title := seriesTitle(r)
		s := byTitle[title]
		if s == nil {
			s = &series{title: title, badgePath: path.Join(badgesDir, taken.claim(title)+".svg")}
			byTitle[title], all = s, append(all, s)
		}
		s.reports = slices.Insert(s.reports, 0, r)
	}
	slices.SortStableFunc(all, func(a, b *series) int {
		return slices.Index(reports, a.reports[0]) - slices.Index(reports, b.reports[0])
	})
	return all
}

func seriesTitle(r *report.Report) string {
	title := skillName(r)
	switch {
	case r.Recording.Experiment.Kind == record.KindTrigger:
		title += " triggering"
	case title != r.Name():
		title += " on " + r.Name()
	}
	return caption.Marked(r.Result, title)
}

// skillName names the guidance under test, or else the suite.
func skillName(r *report.Report) string {
	var names []string
	for _, g := range history.UnderTest(r.Recording.Experiment, "") {
		if !slices.Contains(names, g.Name) {
			names = append(names, g.Name)
		}
	}
	return cmp.Or(strings.Join(names, ", "), r.Name())
}

func index(title string, reports []*report.Report, addresses map[*report.Report]string, all []*series) render.Document {
	experiments := history.Experiments(reports)
	for i, r := range reports {
		experiments.Table.Rows[i][0].Link = addresses[r]
	}
	d := render.Document{Title: title, Subtitle: prose.Count(len(reports), "experiment") + ", newest first", Lead: []render.Section{experiments}}
	for _, s := range all {
		d.Sections = append(d.Sections, s.section(addresses[s.reports[0]]))
	}
	return d
}

func (s *series) section(newest string) render.Section {
	link := fmt.Sprintf(`<p class="note badge"><a href="%s">%s</a> The newest result. To show it elsewhere, link to <a href="%s">%[3]s</a>.</p>`,
		template.HTMLEscapeString(newest), newBadge(s.reports[0]).svg(), template.HTMLEscapeString(s.badgePath))
	section := render.Section{Title: s.title, Widget: template.HTML(link), Charts: s.charts()}
	if len(section.Charts) > 0 {
		section.Notes = []string{"The effect of each version against its own baseline, oldest first. " + chart.ForestCaption}
	}
	return section
}

// charts show the effect across the skill's versions. Effort is in the metric
// that the newest verdict rests on.
func (s *series) charts() []render.Chart {
	primary := s.reports[0].Result.Primary
	score, effort := chart.ScorePanel(), chart.EffortPanel(primary)
	for _, r := range slices.Backward(s.reports) {
		if r.Recording.Has(replay.Damaged) {
			continue
		}
		for _, c := range r.Result.Tested() {
			version := history.Version(history.UnderTest(r.Recording.Experiment, c.Condition))
			label := prose.Join(" ", caption.Date(r.Recording), strings.TrimPrefix(version, skillName(r)+"@"), caption.Subject(r.Result, c))
			if r.Result.Invalid() {
				label += " (invalid)"
			}
			label = cmp.Or(label, caption.Folder(r.Recording))
			score.Add(label, c, record.Score)
			effort.Add(label, c, primary)
		}
	}
	var charts []render.Chart
	for _, panel := range []chart.Panel{score, effort} {
		if svg := chart.Forest(panel.Title+", by version", panel); svg != "" {
			charts = append(charts, render.Chart{SVG: svg})
		}
	}
	return charts
}
