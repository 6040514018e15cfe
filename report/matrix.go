package report

import (
	"cmp"
	"slices"

	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
	"github.com/bench/bench/internal/render/figure"
)

// matrix sets agents against models, if there are several of both.
func (r *Report) matrix() render.Section {
	var agents, models []string
	for _, c := range r.Result.Comparisons {
		if row := prose.Join(", ", c.Agent, caption.Condition(r.Result, c)); !slices.Contains(agents, row) {
			agents = append(agents, row)
		}
		if !slices.Contains(models, c.Model) {
			models = append(models, c.Model)
		}
	}
	s := render.Section{Title: "Agents and models"}
	if len(agents) < 2 || len(models) < 2 {
		return s
	}
	s.Table.Columns = render.Words("agent")
	for _, model := range models {
		s.Table.Columns = append(s.Table.Columns, render.Words(cmp.Or(model, "default model"))...)
	}
	for _, agent := range agents {
		s.Table.Add(append(render.Texts(agent), make([]render.Cell, len(models))...)...)
	}
	for _, c := range r.Result.Comparisons {
		effort := c.Metrics[r.Result.Primary].Estimate
		row := s.Table.Rows[slices.Index(agents, prose.Join(", ", c.Agent, caption.Condition(r.Result, c)))]
		row[1+slices.Index(models, c.Model)] = render.Cell{Text: prose.Words(c.Verdict) + " " + enclosed(figure.Effect(r.Result.Primary, effort)), Tone: tone(c.Verdict), Value: effort.Effect}
	}
	s.Notes = []string{"Each cell has the verdict and the effect on " + r.Result.Primary.Label() + "."}
	return s
}
