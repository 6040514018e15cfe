package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
	"github.com/bench/bench/internal/render/figure"
)

// summarizeTrigger answers whether each skill fires when it should.
func (r *Report) summarizeTrigger() {
	t := r.Result.Trigger
	for _, score := range t.Scores {
		r.Claims = append(r.Claims, r.triggerClaim(score))
	}
	scores := triggerTable("Triggering", t.Scores)
	scores.Notes = []string{
		"In brackets is the 95% interval, in which a prompt counts once however often it ran. Compliance is judged where the skill rightly fired.",
		"Overall is skilleval's score: 50 for right decisions, 30 for compliance, 20 for the judge's rating. Alone it would pass a skill that always fires.",
	}
	r.sections = []render.Section{scores, triggerTable("By model", t.ByModel), triggerTable("By skill", t.BySkill), r.wrongPrompts()}
}

func (r *Report) triggerClaim(s analyze.TriggerScore) Claim {
	c := Claim{Subject: caption.Agent(r.Result, s.Agent, s.Model), Verdict: prose.Words(s.Verdict), Tone: Tone(triggerTone(s.Verdict))}
	var facts []string
	for _, fact := range []struct {
		rate *analyze.TriggerRate
		text string
	}{
		{s.Recall, "fired in %d of %d runs where it should"},
		{s.FalseTriggers, "fired in %d of %d where it should not"},
		{s.Compliance, "was followed in %d of %d"},
	} {
		if fact.rate != nil {
			facts = append(facts, fmt.Sprintf(fact.text, fact.rate.Count, fact.rate.N))
		}
	}
	c.Sentence = s.Skill + " " + cmp.Or(strings.Join(facts, ", "), "has no rates") + "."
	if s.Reason != "" {
		c.Sentence += " " + prose.Capital(s.Reason) + "."
	}
	if s.LeftOut > 0 {
		c.Sentence += " Left out, with no answer: " + prose.Count(s.LeftOut, "run") + "."
	}
	switch {
	case r.Result.Invalid():
		c.Verdict, c.Tone = string(analyze.Invalid), Tone(render.Bad)
	case s.Verdict == analyze.TriggerFail:
		c.Advice = "Agents choose a skill by its description. Say there what it is for, in the words of the prompts that went wrong, and what it is not for."
	case s.Verdict == analyze.TriggerPass && (s.Recall.Low <= 0.5 || s.FalseTriggers.High >= 0.5):
		c.Advice = "A skill that fires at random could do as well on so few prompts. Add more."
	}
	return c
}

func triggerTone(verdict string) render.Tone {
	return map[string]render.Tone{analyze.TriggerPass: render.Good, analyze.TriggerFail: render.Bad, analyze.TriggerNoResult: render.Warn}[verdict]
}

// triggerTable names a row by whatever differs between rows, to fit a terminal.
func triggerTable(title string, scores []analyze.TriggerScore) render.Section {
	s := render.Section{Title: title}
	s.Table.Columns = slices.Concat(render.Words("tested"),
		render.Figures("recall", "false triggers", "compliance", "overall", "left out"), render.Words("verdict"))
	s.Table.Columns[5].Spare = true // the claims give it too
	names := func(t analyze.TriggerScore) []string { return []string{t.Skill, t.Agent, t.Model} }
	for _, t := range scores {
		var differing []string
		for i, name := range names(t) {
			if slices.ContainsFunc(scores, func(other analyze.TriggerScore) bool { return names(other)[i] != name }) {
				differing = append(differing, name)
			}
		}
		overall := render.Cell{Text: figure.Unknown}
		if t.Overall != nil {
			overall = figure.IntCell(int(*t.Overall))
		}
		s.Table.Add(render.Cell{Text: cmp.Or(prose.Join(" ", differing...), t.Skill, t.Model, t.Agent)},
			triggerCell(t.Recall), triggerCell(t.FalseTriggers), triggerCell(t.Compliance), overall,
			figure.IntCell(t.LeftOut), render.Cell{Text: prose.Words(t.Verdict), Tone: triggerTone(t.Verdict)})
	}
	return s
}

// triggerCell rounds the interval outwards.
func triggerCell(r *analyze.TriggerRate) render.Cell {
	if r == nil {
		return render.Cell{Text: figure.Unknown}
	}
	return render.Figure(fmt.Sprintf("%s (%.0f-%.0f)", figure.Percent(r.Rate), math.Floor(100*r.Low), math.Ceil(100*r.High)), r.Rate)
}

func (r *Report) wrongPrompts() render.Section {
	s := render.Section{Title: "Prompts that went wrong"}
	s.Table.Columns = render.Words("skill", "problem", "runs", "prompt", "taken by, or why", "first run")
	s.Table.Columns[5].Spare = true
	for _, w := range r.Result.Trigger.Wrong {
		s.Table.Add(render.Texts(prose.Join(", ", w.Skill, caption.Agent(r.Result, w.Agent, w.Model)), prose.Words(w.Problem),
			fmt.Sprintf("%d/%d", len(w.Runs), w.Of), w.Prompt, cmp.Or(w.Reason, strings.Join(w.TakenBy, ", ")), w.Runs[0])...)
	}
	return s
}
