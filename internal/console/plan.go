// Package console shows a plan, and its progress, to the person who started it.
package console

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/bench/bench/internal/engine"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/record"
)

// WritePlan says what a plan will do and what it can show.
func WritePlan(w io.Writer, s engine.Summary) error {
	var b strings.Builder
	row := func(label, text string) {
		if text != "" {
			b.WriteString(hang(fmt.Sprintf("%-11s", label), text))
		}
	}
	row("Plan", size(s))
	row("Suite", suite(s))
	row("Target", target(s.Target))
	row("Conditions", join(s.Conditions, condition))
	row("Agents", agents(s))
	row("Judge", s.Judge)
	row("Sandbox", s.Sandbox)
	row("Results", s.Dir)
	if o := s.Outlook; o != nil {
		label := "Outlook"
		if o.TooSmall {
			label = "Warning"
		}
		row(label, o.Text)
		row("Cost", cost(s))
	}
	for _, note := range s.Notes {
		row("Note", note)
	}
	for _, warning := range s.Warnings {
		row("Warning", warning)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func size(s engine.Summary) string {
	text := fmt.Sprintf("%s: %s x %s", prose.Count(s.Runs, "agent run"), prose.Count(s.Tasks, "task"), prose.Count(len(s.Conditions), "condition"))
	if len(s.Agents) > 1 {
		text += fmt.Sprintf(" x %d agents and models", len(s.Agents))
	}
	if s.Design.Auto {
		text = "at most " + text + ", until the answer is settled"
	} else {
		text += " x " + prose.Count(s.Design.Runs, "run")
	}
	if s.Shard != nil {
		text += fmt.Sprintf(", shard %d of %d", s.Shard.Index, s.Shard.Count)
	}
	if s.Done > 0 {
		text += fmt.Sprintf(", less the %d made", s.Done)
	}
	return text + fmt.Sprintf("; %d at a time", s.Jobs)
}

func suite(s engine.Summary) string {
	if s.Ungraded > 0 {
		return fmt.Sprintf("%s (%s not graded)", s.Suite, prose.Count(s.Ungraded, "task"))
	}
	return s.Suite
}

func target(t *record.Target) string {
	switch {
	case t == nil:
		return ""
	case t.Commit == "":
		return t.Repo
	}
	return fmt.Sprintf("%s at %s", t.Repo, strings.TrimSpace(t.Ref+" "+t.Commit[:min(len(t.Commit), 7)]))
}

func condition(c record.Condition) string {
	if len(c.Guidance) == 0 {
		return c.Name
	}
	return c.Name + " (" + join(c.Guidance, func(g record.Guidance) string { return string(g.Kind) + " " + g.Name }) + ")"
}

func agents(s engine.Summary) string {
	text := join(s.Agents, func(a record.Agent) string {
		return strings.Join(strings.Fields(a.Name+" "+cmp.Or(a.Command, a.Version)+" "+a.Model), " ")
	})
	if s.Simulated {
		text += " (simulated: no model is called)"
	}
	return text
}

func cost(s engine.Summary) string {
	o := s.Outlook
	if s.Simulated || o.Runs == 0 {
		return ""
	}
	share := float64(s.Runs) / float64(o.Runs)
	var parts []string
	if o.CostUSD != nil {
		parts = append(parts, fmt.Sprintf("$%.2f", *o.CostUSD*share))
	}
	if o.Tokens != nil {
		parts = append(parts, tokens(*o.Tokens*share))
	}
	if o.Seconds != nil {
		parts = append(parts, duration(time.Duration(*o.Seconds*share/float64(s.Jobs)*float64(time.Second))))
	}
	if len(parts) == 0 {
		return "not known before a first run of this suite; --max-cost sets a cap"
	}
	return "about " + strings.Join(parts, ", ") + ", going by earlier runs"
}
