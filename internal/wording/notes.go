package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

// Notes says what the comparison's estimates leave out or had to assume.
func (c Comparison) Notes() []string {
	var notes []string
	if n := len(c.Tasks); n > 0 && n < c.AllTasks {
		notes = append(notes, fmt.Sprintf("Only %d of the %d tasks have runs under both conditions, and effects rest on those.", n, c.AllTasks))
	}
	if c.baseline.Limits+c.treated.Limits > 0 {
		notes = append(notes, fmt.Sprintf("Runs that hit a limit count with the effort spent until then: %s.", c.limitCounts()))
	}
	notes = append(notes, c.unknownFigures()...)
	if c.Zero > 0 {
		notes = append(notes, fmt.Sprintf("Some runs have 0 for %s. In the ratio they count as %.4g, half the smallest other value.", c.Effort.Metric.Label(), c.Zero))
	}
	if c.EvenCost != nil {
		notes = append(notes, fmt.Sprintf("Most of the change in cost comes from the provider's cache. Had every run found as much there, it would be %s.", Change(*c.EvenCost, true)))
	}
	return notes
}

func (c Comparison) unknownFigures() []string {
	var notes, mostlyUnknown []string
	for _, info := range record.AllMetrics {
		baseline, treated := c.baseline.Metrics[info.Metric].N, c.treated.Metrics[info.Metric].N
		known, all := baseline+treated, c.baseline.Runs+c.treated.Runs
		decides := info.Metric == record.Score || info.Metric == c.Effort.Metric
		tooFew := info.Metric != record.Score && (stats.TooManyUnknown(baseline, c.baseline.Runs) || stats.TooManyUnknown(treated, c.treated.Runs))
		switch {
		case known == 0:
		case tooFew && (decides || !info.Detail):
			mostlyUnknown = append(mostlyUnknown, info.Label)
		case decides && known < all:
			notes = append(notes, fmt.Sprintf("Only %d of the %d runs have a value for %s, and its effect rests on those.", known, all, info.Label))
		}
	}
	if len(mostlyUnknown) > 0 {
		notes = append(notes, fmt.Sprintf("No effect is given where a fifth or more of a condition's runs lack the figure: %s.", strings.Join(mostlyUnknown, ", ")))
	}
	return notes
}

// Notes returns the notes on an experiment as a whole. They name the conditions that have no
// runs, and say how the intervals were widened for several comparisons or for earlier looks at
// the result.
func Notes(e *record.Experiment, r *analyze.Result) []string {
	if r.Trigger != nil {
		return nil
	}
	notes := conditionsWithoutRuns(e, r)
	if len(r.Comparisons) == 0 {
		return notes
	}
	if r.Primary != cmp.Or(e.Design.Primary, record.Tokens) {
		notes = append(notes, fmt.Sprintf("No run has tokens, so effort is judged by %s.", r.Primary.Label()))
	}
	if n := len(r.Comparisons) + r.Missing; n > 1 {
		notes = append(notes, fmt.Sprintf("The %d comparisons share one 5%% chance of a false claim; intervals and p allow for that.", n))
	}
	if e.Design.Auto {
		notes = append(notes, "The result was checked as the runs came in; intervals and p allow for every check.")
	}
	if r.Resumed > 0 {
		notes = append(notes, fmt.Sprintf("Runs were added after the result could be seen (%s). "+
			"Intervals and p allow for that, so the chance of a false claim over all those reports stays within 5%%.", prose.Count(r.Resumed, "time")))
	}
	return notes
}

func conditionsWithoutRuns(e *record.Experiment, r *analyze.Result) []string {
	var agents []string
	hasRuns := map[[2]string]bool{}
	for _, s := range r.Summaries {
		agent := prose.Join(" ", s.Agent, s.Model)
		agents, hasRuns[[2]string{agent, s.Condition}] = append(agents, agent), true
	}
	agents = slices.Compact(agents)
	var notes []string
	for _, agent := range agents {
		for _, condition := range e.ConditionNames() {
			if hasRuns[[2]string{agent, condition}] {
				continue
			}
			note := condition + " has no runs"
			if len(agents) > 1 {
				note += " with " + agent
			}
			notes = append(notes, note+", so nothing is compared with it.")
		}
	}
	return notes
}

// Outlook says what a plan can detect, or why it is too small and what would do.
func Outlook(d record.Design, o analyze.Outlook) string {
	const tooSmall = "This plan is too small to reach a verdict, whatever the runs show. "
	switch {
	case o.TooSmall && d.Auto:
		return fmt.Sprintf(tooSmall+"It takes at least --max-blocks %d.", o.Least)
	case o.TooSmall:
		return fmt.Sprintf(tooSmall+"It takes at least --runs %d, or more tasks.", o.Least)
	case o.Detectable == nil:
		return "With one condition there is nothing to compare, so there will be figures and no verdict."
	}
	basis := "if runs vary as much as is typical"
	if o.Measured {
		basis = "going by earlier runs"
	}
	return fmt.Sprintf("This plan can detect a saving of about %s in %s (4 times in 5, %s).", size(*o.Detectable, true), cmp.Or(d.Primary, record.Tokens).Label(), basis)
}
