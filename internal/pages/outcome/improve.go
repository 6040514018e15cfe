package outcome

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/figure"
	"github.com/bench/bench/internal/workflow/improve"
	"github.com/bench/bench/record"
)

// ImprovePlan says what improve will do. The plan of its held-out test is to follow.
func ImprovePlan(p *improve.Plan) render.Document {
	title := "Improve " + p.Skill
	if p.Draft {
		title = "Draft the skill " + p.Skill
	}
	items := []render.Item{
		{Label: "In all", Text: fmt.Sprintf("at most %s, with results in %s.", prose.Count(p.Runs, "agent run"), p.Dir)},
		{Label: "Training", Text: fmt.Sprintf("up to %s by %s, each with %s per task on: %s.",
			prose.Count(p.Revisions, "revision"), cmp.Or(p.Reviser, "a model"), prose.Count(p.TrainRuns, "run"), strings.Join(p.Training, ", "))},
		{Label: "Held out", Text: strings.Join(p.HeldOut, ", ") + ". The best revision is tested there:"},
	}
	return render.Document{Title: title, Sections: []render.Section{{Items: items}}}
}

// Improve says whether a revision was accepted, how training went, and what still fails.
func Improve(p *improve.Plan, r *improve.Result) render.Document {
	d := render.Document{Title: "Improving " + p.Skill, Sections: []render.Section{{Items: improveOutcome(p, r)}, trainingSection(p, r)}}
	if r.Simulated {
		d.Subtitle = "Simulated: no real model was behind these runs."
	}
	failing := render.Section{Title: "What still fails, on the held-out tasks"}
	if r.HeldOut == nil {
		failing.Title = "What still fails, on the training tasks"
	}
	for _, f := range r.Failures {
		failing.Items = append(failing.Items, render.Item{
			Text: fmt.Sprintf("%s, %s: failed in %d of %s.", f.Task, f.Check, f.Failed, prose.Count(f.Runs, "run")), Quote: f.Evidence,
		})
	}
	d.Sections = append(d.Sections, failing)
	return d
}

func improveOutcome(p *improve.Plan, r *improve.Result) []render.Item {
	against := "the original"
	if p.Draft {
		against = "no guidance"
	}
	var outcome render.Item
	switch {
	case r.Accepted:
		outcome = render.Item{Label: "accepted", Tone: render.Good,
			Text: fmt.Sprintf("Revision %d is better than %s on the held-out tasks. It is in %s, and its changes in %s.", r.Winner, against, r.Improved, r.Diff)}
	case r.Winner > 0:
		outcome = render.Item{Label: "refused", Tone: render.Bad,
			Text: fmt.Sprintf("Revision %d won in training, but is not shown to be better than %s on the held-out tasks. Its changes are in %s.", r.Winner, against, r.Diff)}
	case len(r.Trials) > 1:
		outcome = render.Item{Label: "unchanged", Tone: render.Warn, Text: "No revision beat " + against + " in training, so none was tested."}
	default:
		outcome = render.Item{Label: "unchanged", Tone: render.Warn, Text: "No revision was measured."}
	}
	stopped := render.Item{Text: "Training stopped " + map[improve.Stop]string{
		improve.Success:   "with nothing left to mend.",
		improve.Stuck:     "when the same failure came a third time.",
		improve.Revisions: "after " + prose.Count(len(r.Trials)-1, "revision") + ".",
		improve.Budget:    "at the budget, which has to cover the held-out runs too.",
	}[r.Stop]}
	if r.Unfinished {
		stopped.Text += " The budget ran out before the held-out runs were all made; raise it with --resume."
	}
	if r.Tokens != nil {
		stopped.Text += " All stages and the reviser reported " + figure.Value(record.Tokens, *r.Tokens) + " tokens"
		if r.CostUSD != nil {
			stopped.Text += " and " + figure.Value(record.CostUSD, *r.CostUSD)
		}
		stopped.Text += "."
	}
	return []render.Item{outcome, stopped}
}

func trainingSection(p *improve.Plan, r *improve.Result) render.Section {
	effort := p.Test.Design.Primary
	s := render.Section{Title: "Training", Notes: []string{"These means chose the winner, so they flatter it and are no result."}}
	s.Table.Columns = append(render.Figures("revision", "score", effort.Label()), render.Words("change")...)
	for _, t := range r.Trials {
		change, _ := render.Clip(cmp.Or(t.Summary, "(as it was)"), 200)
		s.Table.Add(render.Texts(strconv.Itoa(t.Revision), figure.Cell(record.Score, t.Score).Text, figure.Cell(effort, t.Effort).Text, change)...)
		if t.Invalid != "" {
			s.Notes = append(s.Notes, fmt.Sprintf("The runs of revision %d are invalid: %s", t.Revision, t.Invalid))
		}
	}
	return s
}
