package report

import (
	"fmt"
	"strings"

	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/resultdir"
)

// guidance shows what each condition was given.
func (r *Report) guidance(room int) render.Section {
	s := render.Section{Title: "Guidance under test"}
	for _, c := range r.Recording.Experiment.Conditions {
		for _, g := range c.Guidance {
			how := fmt.Sprintf("the %s %s", g.Kind, g.Name)
			if g.InPrompt {
				how += ", in the prompt"
			}
			s.Items = append(s.Items, render.Item{Label: c.Name, Text: how + ".", Quote: g.Text})
		}
	}
	clipQuotes(&s, room)
	return s
}

func (r *Report) prompts(room int) render.Section {
	s := render.Section{Title: "Prompts", Detail: true}
	for _, task := range r.Recording.Experiment.Tasks {
		if task.Prompt != "" {
			s.Items = append(s.Items, render.Item{Label: task.Name, Quote: task.Prompt})
		}
	}
	const leastRoom = 200
	if most := max(1, room/leastRoom); len(s.Items) > most {
		s.Notes = append(s.Notes, fmt.Sprintf("Shortened to %d of %d tasks.", most, len(s.Items)))
		s.Items = s.Items[:most]
	}
	clipQuotes(&s, room)
	return s
}

// clipQuotes shortens the section's quotes so that together they take at most room bytes.
func clipQuotes(s *render.Section, room int) {
	anyCut := false
	for i, item := range s.Items {
		quote, cut := render.Clip(strings.TrimSpace(item.Quote), room/len(s.Items))
		s.Items[i].Quote, anyCut = quote, anyCut || cut
	}
	if anyCut {
		s.Notes = append(s.Notes, "Text that ends in … is shortened; "+resultdir.ExperimentFile+" has it whole.")
	}
}
