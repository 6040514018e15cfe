package report

import (
	"cmp"
	"fmt"

	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
)

const (
	// fewClaims is the greatest number of verdicts that a report opens with in full. With more, it
	// opens with a count of each kind.
	fewClaims = 2

	simulatedWarning = "No real model was behind these runs. They show how bench works, not whether the guidance helps."
)

// opening is what every readable format starts with: the answer in words, and
// every reason to doubt it.
func (r *Report) opening() render.Document {
	d := render.Document{Title: caption.Marked(r.Result, r.Name()), Subtitle: r.subtitle(), Lead: []render.Section{r.headline(), r.audit(), {Title: "Gates", Items: r.gateItems()}}}
	if len(r.Claims) > fewClaims {
		verdicts := render.Section{Title: "Verdicts", Detail: true}
		for _, c := range r.Claims {
			verdicts.Items = append(verdicts.Items, c.item())
		}
		d.Sections = append(d.Sections, verdicts)
	}
	return d
}

func (r *Report) subtitle() string {
	e := r.Recording.Experiment
	var agents string
	switch len(e.Agents) {
	case 0:
	case 1:
		agents = prose.Join(" ", e.Agents[0].Name, e.Agents[0].Model)
	default:
		agents = fmt.Sprintf("%d agents and models", len(e.Agents))
	}
	tasks := map[string]bool{}
	for _, run := range r.Recording.Runs {
		tasks[run.Task] = true
	}
	size := prose.Count(len(r.Recording.Runs), "run") + " of " + prose.Count(len(tasks), "task")
	return prose.Join(" · ", e.Label, agents, size, caption.Date(r.Recording), r.Recording.Dir)
}

func (r *Report) headline() render.Section {
	s := render.Section{Items: r.problems(mustLead)}
	if len(r.Claims) > fewClaims {
		s.Items = append(s.Items, r.tallyItem())
	} else {
		for _, c := range r.Claims {
			s.Items = append(append(s.Items, c.item()), c.grounds...)
		}
	}
	if r.Simulated() {
		s.Items = append(s.Items, render.Item{Label: "Simulated", Tone: render.Warn, Text: simulatedWarning})
	}
	return s
}

func (r *Report) tallyItem() render.Item {
	verdicts, tone := tally(r.Claims)
	if verdicts == r.Claims[0].Verdict {
		return render.Item{Label: prose.Capital(verdicts), Tone: render.Tone(tone), Text: fmt.Sprintf("in all %d cases.", len(r.Claims)), Prominent: true}
	}
	return render.Item{Label: prose.Count(len(r.Claims), "verdict"), Tone: render.Tone(tone), Text: verdicts + ".", Prominent: true}
}

// item shows the claim as a paragraph whose label is the verdict. The text after the label
// does not repeat it.
func (c Claim) item() render.Item {
	label := prose.Capital(c.Verdict)
	if c.Subject != "" {
		label += " (" + c.Subject + ")"
	}
	return render.Item{Label: label, Tone: render.Tone(c.Tone), Text: cmp.Or(c.explanation, c.Sentence), Advice: c.Advice, Command: c.Command, Prominent: true}
}

// closing repeats the verdict, for the end of a terminal report.
func (r *Report) closing() render.Section {
	verdict, tone := r.Verdict()
	s := render.Section{Items: []render.Item{{Label: "Verdict", Tone: render.Tone(tone), Text: caption.Verdict(r.Recording, r.Result, verdict)}}}
	if len(r.Claims) == 1 && verdict == r.Claims[0].Verdict {
		s.Items[0].Advice, s.Items[0].Command = r.Claims[0].item().Text, r.Claims[0].Command
	}
	return s
}
