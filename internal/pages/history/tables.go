package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
	"github.com/bench/bench/internal/render/figure"
	"github.com/bench/bench/record"
	"github.com/bench/bench/report"
)

// Experiments has a row for each report, which starts with its folder's name.
func Experiments(reports []*report.Report) render.Section {
	s := render.Section{Title: "Experiments", Notes: []string{"Score and effort are effects against the baseline; ~ means that no difference was detected."}}
	s.Table.Columns = slices.Concat(render.Words("experiment", "verdict"), render.Figures("score", "effort", "date", "runs"), render.Words("agent", "label"))
	for i := 4; i < len(s.Table.Columns); i++ {
		s.Table.Columns[i].Spare = true
	}
	for _, r := range reports {
		e := r.Recording.Experiment
		verdict, tone := r.Verdict()
		verdict = caption.Verdict(r.Recording, r.Result, verdict)
		var agents []string
		for _, a := range e.Agents {
			agents = append(agents, a.Name)
		}
		s.Table.Add(slices.Concat(
			[]render.Cell{{Text: caption.Folder(r.Recording)}, {Text: verdict, Tone: render.Tone(tone)}, effectCell(r, record.Score), effectCell(r, r.Result.Primary)},
			[]render.Cell{{Text: cmp.Or(caption.Date(r.Recording), figure.Unknown)}, figure.IntCell(len(r.Recording.Runs))},
			render.Texts(strings.Join(slices.Compact(agents), ", "), e.Label),
		)...)
	}
	return s
}

// effectCell shows the effect of a report's one comparison. It is empty for a report with
// several, which has no single effect.
func effectCell(r *report.Report, m record.Metric) render.Cell {
	tested := r.Result.Tested()
	if len(tested) != 1 {
		return render.Cell{}
	}
	c := tested[0]
	cell := figure.EffectCell(m, c.Metrics[m].Estimate, c.Verdict == analyze.Invalid)
	if m != record.Score && cell.Value != nil {
		cell.Text += " " + m.Label()
	}
	return cell
}

func cohortSection(reports []*report.Report, cohorts []*cohort) render.Section {
	s := render.Section{Title: "Cohorts", Notes: []string{"Score and repeated reads are means, tokens and time medians. Pooled figures describe; only an experiment's verdict is a test."}}
	s.Table.Columns = slices.Concat(render.Words("cohort", "condition"), render.Figures("runs", "passed", "95% interval", "score", "tokens", "time", "repeated reads"))
	s.Table.Columns[4].Spare = true
	for _, c := range cohorts {
		name := prose.Join(": ", c.Suite, c.Group)
		if c.Simulated {
			name += " (simulated)"
		}
		s.Table.Add(slices.Concat(
			render.Texts(name, c.Condition), []render.Cell{figure.IntCell(c.Runs)}, figure.RateCells(c.Pass, "not graded"),
			[]render.Cell{
				figure.Cell(record.Score, c.Score), figure.Cell(record.Tokens, c.Tokens),
				figure.Cell(record.Seconds, c.Seconds), figure.Cell(record.RepeatedReads, c.RepeatedReads),
			},
		)...)
	}
	if n := len(slices.DeleteFunc(slices.Clone(reports), pooled)); n > 0 {
		s.Items = []render.Item{{Text: fmt.Sprintf("Not pooled, being invalid, damaged or about triggering: %s.", prose.Count(n, "experiment"))}}
	}
	if len(cohorts) == 0 {
		s.Notes = nil
	}
	return s
}

func gateSection(reports []*report.Report) render.Section {
	s := render.Section{Title: "Gates"}
	for _, r := range reports {
		for _, g := range r.Gates {
			s.Items = append(s.Items, render.RuleItem(caption.Folder(r.Recording)+", "+g.Rule, g.Held, g.Text))
		}
	}
	return s
}
