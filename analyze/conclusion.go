package analyze

import (
	"fmt"
	"strings"

	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/record"
)

// conclusions says in words what the runs show of score alone and of effort alone.
func (m *match) conclusions(j judgement) (score, effort Conclusion) {
	score = m.conclude(record.Score, "Score", j.score)
	effort = m.conclude(m.primary, "Effort in "+m.primary.Label(), j.effort)
	return score, effort
}

func (m *match) conclude(metric record.Metric, subject string, g ground) Conclusion {
	c := Conclusion{Metric: metric, Verdict: g.verdict}
	if g.verdict == "" {
		c.Text = subject + " was not recorded for any task under both conditions."
		if m.patchy(figureOf(metric), 0) {
			c.Text = subject + " is unknown in too many runs to be compared."
		}
		return c
	}
	f := figureOf(metric)
	low, high := m.margins(f)
	finding := "shows no clear change"
	switch {
	case g.found() && *g.Effect > 0:
		finding = "rose"
	case g.found():
		finding = "fell"
	case g.verdict == NoDifference:
		finding = fmt.Sprintf("stayed between %s and %s", FormatChange(low, f.relative), FormatChange(high, f.relative))
	}
	c.Text = fmt.Sprintf("%s %s: %s.", subject, finding, g.describe(f.relative))
	return c
}

// voided keeps the figures of an invalid comparison from reading as a finding.
func (c Conclusion) voided() Conclusion {
	if c.Verdict != "" {
		c.Verdict = Invalid
		c.Text = strings.TrimSuffix(c.Text, ".") + ", but the experiment is invalid."
	}
	return c
}

func (m *match) generalSentence(v Verdict, grounds string) string {
	return fmt.Sprintf("%s for tasks like these: with each of the %d tasks counted once, %s.", prose.Capital(prose.Words(v)), len(m.pairs), grounds)
}

func (m *match) tooFewTasks(needed int) string {
	text := fmt.Sprintf("Tasks like these: a claim takes at least %d tasks, however often each is run, and this has %d",
		needed, max(len(m.score.tasks), len(m.effort.tasks)))
	var wins []string
	if n := m.score.wins(); n > 0 {
		wins = append(wins, fmt.Sprintf("scored higher on %d", n))
	}
	if n := m.effort.wins(); n > 0 {
		wins = append(wins, fmt.Sprintf("took less effort on %d", n))
	}
	if len(wins) > 0 && len(m.pairs) > 1 {
		text += fmt.Sprintf(" (%s %s)", m.treated.condition, strings.Join(wins, " and "))
	}
	return text + "."
}

// wins counts the tasks on which the condition did better.
func (c contrast) wins() int {
	n := 0
	for _, t := range c.tasks {
		if d := t.Difference(); d != 0 && (d > 0) == c.share {
			n++
		}
	}
	return n
}
