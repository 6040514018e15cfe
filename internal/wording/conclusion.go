package wording

import (
	"fmt"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/record"
)

// A Statement is a sentence whose opening words a report may set apart.
type Statement struct {
	Lead string // may be empty
	Rest string
}

func (s Statement) String() string { return prose.Join(": ", s.Lead, s.Rest) }

// Conclusion says what the runs show of score alone, or of effort alone.
func (c Comparison) Conclusion(of analyze.Conclusion) Statement {
	subject, relative := "Score", isRelative(of.Metric)
	low, high := -analyze.ScoreMargin, analyze.ScoreMargin
	if of.Metric != record.Score {
		subject, low, high = "Effort in "+of.Metric.Label(), 1/(1+c.minEffect)-1, c.minEffect
	}
	finding, end := "shows no clear change", "."
	switch {
	case of.Unknown:
		return Statement{Rest: subject + " is unknown in too many runs to be compared."}
	case of.Verdict == "":
		return Statement{Rest: subject + " was not recorded for any task under both conditions."}
	case of.Significant() && *of.Effect > 0:
		finding = "rose"
	case of.Significant():
		finding = "fell"
	case of.Verdict == analyze.NoDifference:
		finding = fmt.Sprintf("stayed between %s and %s", Change(low, relative), Change(high, relative))
	}
	if of.Verdict == analyze.Invalid {
		end = ", but the experiment is invalid."
	}
	return Statement{subject + " " + finding, describe(of.Estimate, relative) + end}
}

// TasksLikeThese words the claim in which each task counts once.
func (c Comparison) TasksLikeThese() Statement {
	g := c.General
	switch {
	case g.Verdict == analyze.Invalid:
		return Statement{Rest: "Nothing follows for tasks like these from an invalid experiment."}
	case g.Needed > 0:
		return Statement{"Tasks like these", c.tooFewTasks()}
	}
	grounds := c.grounds(g.Verdict, g.Basis)
	if g.Capped {
		grounds += ", but on these tasks the verdict is " + string(c.Verdict)
	}
	return Statement{
		prose.Capital(prose.Words(g.Verdict)) + " for tasks like these",
		fmt.Sprintf("with each of the %d tasks counted once, %s.", g.Tasks, grounds),
	}
}

func (c Comparison) tooFewTasks() string {
	text := fmt.Sprintf("a claim takes at least %d tasks, however often each is run, and this has %d", c.General.Needed, max(c.Score.Tasks, c.Effort.Tasks))
	var wins []string
	if n := c.Score.Wins; n > 0 {
		wins = append(wins, fmt.Sprintf("scored higher on %d", n))
	}
	if n := c.Effort.Wins; n > 0 {
		wins = append(wins, fmt.Sprintf("took less effort on %d", n))
	}
	if len(wins) > 0 && len(c.Tasks) > 1 {
		text += fmt.Sprintf(" (%s %s)", c.Condition, strings.Join(wins, " and "))
	}
	return text + "."
}
