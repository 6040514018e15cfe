package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
	"github.com/bench/bench/internal/wording"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// mostListed bounds a list of problems or findings in a readable format.
const mostListed = 20

// mustLead reports whether a problem is shown before the verdict. Damage, staleness and
// missing runs change what the verdict means.
func mustLead(p replay.Problem) bool { return p.Fails() || p.Kind == replay.Partial }

// problems returns what loading found amiss, of the kinds that keep accepts.
func (r *Report) problems(keep func(replay.Problem) bool) []render.Item {
	var items []render.Item
	for _, p := range r.Recording.Problems {
		if !keep(p) {
			continue
		}
		item := render.Item{Label: prose.Capital(string(p.Kind)), Tone: render.Warn, Text: p.String()}
		if p.Fails() {
			item.Tone = render.Bad
		} else if p.Kind == replay.Note {
			item = render.Item{Text: p.String()}
		}
		items = append(items, item)
	}
	return firstItems(items)
}

func firstItems(items []render.Item) []render.Item {
	if more := len(items) - mostListed; more > 0 {
		return append(items[:mostListed], render.Item{Text: fmt.Sprintf("And %d more; --format json has them all.", more)})
	}
	return items
}

func (r *Report) audit() render.Section {
	var voiding, warning []render.Item
	for _, f := range r.Result.Findings {
		item := render.Item{Label: string(f.Kind), Tone: render.Warn, Text: r.scope(f), Quote: f.Evidence, Advice: f.Remedy}
		switch {
		case f.Invalid:
			item.Tone = render.Bad
			voiding = append(voiding, item)
		case f.Kind != record.Simulated: // the headline has said so
			warning = append(warning, item)
		}
	}
	items := firstItems(slices.Concat(voiding, warning))
	for i := 1; i < len(items); i++ {
		if items[i].Advice == items[i-1].Advice { // findings with the same advice give it once, after the last of them
			items[i-1].Advice = ""
		}
	}
	return render.Section{Title: "Audit", Items: items}
}

// scope says whether a finding voids the verdict or only warns, and which agent, condition and
// runs it is about.
func (r *Report) scope(f record.AuditFinding) string {
	const mostNamed = 6
	text := "a warning"
	if f.Invalid {
		text = "makes the verdict invalid"
	}
	if where := prose.Join(" ", caption.Agent(r.Result, f.Agent, f.Model), f.Condition); where != "" {
		text += ", for " + where
	}
	switch n := len(f.Runs); {
	case n > mostNamed:
		text += fmt.Sprintf(", in %d runs such as %s", n, f.Runs[0])
	case n > 0:
		text += ", in " + strings.Join(f.Runs, ", ")
	}
	return text + "."
}

// gateItems says of each gate whether it held, and on what figure.
func (r *Report) gateItems() []render.Item {
	var items []render.Item
	for _, g := range r.Gates {
		items = append(items, render.RuleItem(g.Rule, g.Held, g.Text))
	}
	return items
}

func (r *Report) notes() render.Section {
	s := render.Section{Title: "Notes", Items: r.problems(func(p replay.Problem) bool { return !mustLead(p) })}
	for _, note := range r.noteTexts() {
		s.Items = append(s.Items, render.Item{Text: note})
	}
	return s
}

func (r *Report) noteTexts() []string {
	return slices.Concat(r.Recording.Experiment.Notes, wording.Notes(r.Recording.Experiment, r.Result))
}
