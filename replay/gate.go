package replay

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

// A Gate is a rule that a result must meet, as given to --require.
type Gate struct {
	Rule string // as typed
	// Trigger marks a rule for trigger experiments. Any other is for comparisons.
	Trigger bool

	test  bool // as in GateResult
	apply func(*analyze.Result) []ruleOutcome
}

// A ruleOutcome is how one comparison or condition fared under a rule.
type ruleOutcome struct {
	held bool
	text string
}

// A GateResult says whether a Gate held.
type GateResult struct {
	Rule string `json:"rule"`
	Held bool   `json:"held"`
	// Test is false for a rule on a plain figure, which says nothing of chance.
	Test bool `json:"test"`
	// Text gives the figure that decided the rule, and says so if it is no test.
	Text string `json:"text"`
}

// ParseGate reads a rule. docs/ci.md has the forms.
func ParseGate(rule string) (Gate, error) {
	g, err := parseGate(strings.Trim(rule, " \t'\"")) // cmd.exe leaves single quotes on
	g.Rule = rule
	return g, err
}

func parseGate(rule string) (Gate, error) {
	word, margins, _ := strings.Cut(strings.ToLower(rule), ":")
	switch {
	case strings.EqualFold(rule, "better"):
		return Gate{test: true, apply: eachComparison(isBetter)}, nil
	case strings.EqualFold(rule, "triggers"):
		return Gate{Trigger: true, apply: eachTriggerScore(passesTrigger)}, nil
	case word == "not-worse" || word == "not_worse":
		return notWorseGate(margins)
	case !strings.ContainsAny(rule, "<>"):
		return Gate{}, errors.New("not a rule; use better, not-worse, or a quoted bound such as 'rounds<=-10%', 'median.help_calls<=0' or 'guided.score>=0.9'")
	}
	subject, b, err := parseBound(rule)
	if err != nil {
		return Gate{}, err
	}
	if g, ok := triggerGate(subject, b); ok {
		g.Trigger = true
		return g, nil
	}
	return boundGate(subject, b)
}

// Apply judges r, the analysis of rec. The rule must hold for every comparison
// or condition that it covers, and fails where its figure is unknown. If rec was
// loaded with its inputs, it must also be current, and the rule must hold for the
// other recordings of its version.
func (g Gate) Apply(rec *Recording, r *analyze.Result) GateResult {
	result := g.alone(rec, r)
	reason := outdated(rec)
	if reason == "" && result.Held {
		reason = g.refusalByOthers(rec)
	}
	return result.barredBy(reason)
}

// alone applies the rule to this recording, without regard to its inputs or to other
// recordings.
func (g Gate) alone(rec *Recording, r *analyze.Result) GateResult {
	outcomes := g.apply(r)
	result := GateResult{Rule: g.Rule, Held: len(outcomes) > 0, Test: g.test}
	var texts []string
	for _, o := range outcomes {
		result.Held = result.Held && o.held
		texts = append(texts, o.text)
	}
	result.Text = strings.Join(texts, "; ")
	if !g.test {
		result.Text += " (a plain figure, no test)"
	}
	return result.barredBy(unsound(rec, r))
}

func (g GateResult) barredBy(reason string) GateResult {
	if reason != "" {
		g.Held, g.Text = false, reason+"; "+g.Text
	}
	return g
}

// unsound says why no gate can rest on the runs, whatever their figures; "" if one can.
func unsound(rec *Recording, r *analyze.Result) string {
	switch e := rec.Experiment; {
	case rec.Has(Damaged):
		return "a damaged recording passes no gate, so restore it from version control"
	case e.Shard != nil || len(e.MissingShards) > 0: // a shard may be missing because it failed
		return "no gate passes until all the shards are merged"
	case r.Invalid():
		return "an invalid experiment passes no gate, so mend what its audit found"
	case rec.Unfinished:
		return "a partial experiment passes no gate, so finish it with --resume, and a higher budget if one stopped it"
	case r.Missing > 0:
		return fmt.Sprintf("%d of the planned comparisons could not be made for lack of runs, so add the runs", r.Missing)
	case slices.ContainsFunc(r.Comparisons, func(c analyze.Comparison) bool { return c.NotRun > 0 }):
		return "some of the planned tasks have no runs to compare, so add them with --resume"
	}
	return ""
}

// outdated says why rec cannot speak for the suite and guidance as they are now; "" if it can.
func outdated(rec *Recording) string {
	switch {
	case rec.Has(Stale):
		return "a stale recording passes no gate, so record the present version"
	case rec.Has(History):
		return fmt.Sprintf("the recording is history, and %s takes its place, so gate that", rec.Successors[0])
	case rec.Has(Unchecked):
		return "the recording's suite or guidance cannot be found unchanged, so keep them in one repository with it, or record the present version"
	case rec.catalog != nil && slices.ContainsFunc(rec.catalog.inputsOf(rec.entry), func(in locatedInput) bool { return in.notAdopted }):
		return "the result is for a revision that the project does not have yet, so apply the skill.diff that improve wrote"
	}
	return ""
}

// tooOftenUnknown says which condition has a figure in too few of its runs; "" if none.
func tooOftenUnknown(metric record.Metric, summaries ...analyze.Summary) string {
	for _, s := range summaries {
		if level, ok := s.Metrics[metric]; ok && metric != record.Score && stats.TooManyUnknown(level.N, s.Runs) {
			return fmt.Sprintf("only %d of the %d runs of %s have a value for %s", level.N, s.Runs, s.Condition, metric)
		}
	}
	return ""
}

// eachComparison applies a rule to each comparison under test.
func eachComparison(apply func(*analyze.Result, analyze.Comparison) ruleOutcome) func(*analyze.Result) []ruleOutcome {
	return func(r *analyze.Result) []ruleOutcome {
		if len(r.Comparisons) == 0 {
			return []ruleOutcome{{text: "there is no comparison, which takes runs of a baseline and of another condition"}}
		}
		var outcomes []ruleOutcome
		for _, c := range r.Tested() {
			o := apply(r, c)
			if len(r.Comparisons) > 1 {
				o.text = prose.Join(" ", c.Agent, c.Model, c.Condition) + ": " + o.text
			}
			outcomes = append(outcomes, o)
		}
		return outcomes
	}
}

func isBetter(_ *analyze.Result, c analyze.Comparison) ruleOutcome {
	return ruleOutcome{c.Verdict == analyze.Better, "the verdict is " + string(c.Verdict)}
}
