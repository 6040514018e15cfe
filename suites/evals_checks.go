package suites

import (
	"path"
	"slices"
	"strings"

	"github.com/bench/bench/internal/criteria"
	"github.com/bench/bench/internal/promptset"
	"github.com/bench/bench/internal/yamlfile"
	"github.com/bench/bench/record"
)

// The keys under which a case lists what a good run does, and what it does not.
var (
	wantedKeys = []string{
		"assertions", "expectations", "expected_behavior", "expected_behaviors", "expected_behaviour", "expected_behaviours",
		"graders", "must",
	}
	forbiddenKeys = []string{
		"must_not", "should_not", "forbidden", "forbidden_behavior", "forbidden_behaviors", "forbidden_behaviour", "forbidden_behaviours",
		"unexpected_behavior", "unexpected_behaviors", "unexpected_behaviour", "unexpected_behaviours",
	}
	outcomeKeys = []string{"expected_output", "ground_truth", "expected"}
)

func (e *evals) checks(item yamlfile.Value) ([]record.Check, error) {
	var checks []record.Check
	for _, key := range slices.Concat(wantedKeys, forbiddenKeys) {
		for _, assertion := range item.Get(key).Items() {
			check, err := e.assertion(assertion, slices.Contains(forbiddenKeys, key))
			if err != nil {
				return nil, err
			} else if asksSomething(check) {
				checks = append(checks, e.decidable(check))
			}
		}
	}
	for _, file := range item.Get("files_exist").Items() {
		if name := strings.TrimPrefix(file.Text(), foreignWorkspace+"/"); name != "" {
			checks = append(checks, foundAnywhere(name, false))
		}
	}
	if outcome := prose(item.Get(outcomeKeys...)); outcome != "" {
		checks = append(checks, record.Check{Name: "expected outcome", Judge: "The work agrees with this description of success: " + outcome})
	}
	routing, err := e.routing(item)
	if asksSomething(routing) && !slices.ContainsFunc(checks, func(c record.Check) bool { return c.Skill == routing.Skill && c.NotSkill == routing.NotSkill }) {
		checks = append(checks, routing)
	}
	return checks, err
}

// decidable turns a criterion on opening the skill into a check on the transcript. Any
// other stays with the judge, and if it is negated the negation goes into its words.
func (e *evals) decidable(check record.Check) record.Check {
	if check.Judge == "" {
		return check
	}
	decided := criteria.ByTranscript(check, e.skill)
	switch {
	case !check.Not:
		return decided
	case decided.Judge != "" || decided.Skill+decided.NotSkill == "":
		if check.Name == "" {
			check.Name = checkName(check)
		}
		return spelledOut(check)
	}
	decided.Not, decided.Skill, decided.NotSkill = false, decided.NotSkill, decided.Skill
	if check.Name == "" {
		decided.Name = "" // the criterion's words now say the opposite
	}
	return decided
}

// routing returns the check on whether the skill is opened; the zero value if the
// case does not say. If the skill is unknown the keys are not read, so the
// user is warned that they are unused.
func (e *evals) routing(item yamlfile.Value) (record.Check, error) {
	if e.skill == "" {
		return record.Check{}, nil
	}
	opens, leavesAlone := record.Check{Skill: e.skill}, record.Check{NotSkill: e.skill}
	expected := item.Get("expected_skill")
	meant := e.isExpected(expected)
	if label := item.Get(promptset.LabelKeys...); !label.IsNull() {
		var should bool
		if err := label.Decode(&should); err != nil || !should {
			return leavesAlone, err
		}
		return opens, nil
	}
	switch name := prose(expected); {
	case !expected.Exists():
		return record.Check{}, nil
	case meant:
		return opens, nil
	case name == "" || e.expected || slices.Contains([]string{"none", "null", "false"}, strings.ToLower(name)):
		return leavesAlone, nil
	default:
		// The name may be another skill's, or an old name of this one. In the second case
		// a check that the skill stays closed would punish using it, so there is no check.
		e.warn("no case expects the skill %s, so expected_skill %q may be another name for it, and is not checked", e.skill, name)
		return record.Check{}, nil
	}
}

// isExpected reports whether a case's expected_skill names this skill.
func (e *evals) isExpected(expected yamlfile.Value) bool {
	return slices.ContainsFunc(expected.Items(), func(v yamlfile.Value) bool {
		return slices.ContainsFunc(e.aliases, func(name string) bool { return isAlias(v.Text(), name) })
	})
}

// isAlias reports whether two names may be one skill's: apart from a path or a
// plugin's prefix, the words of one begin or end those of the other.
func isAlias(a, b string) bool {
	bare := func(name string) string {
		name = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), "/skill.md")
		name = path.Base(name[strings.LastIndexAny(name, ":$@")+1:])
		return "-" + strings.NewReplacer("_", "-", " ", "-").Replace(name) + "-"
	}
	short, long := bare(a), bare(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	return a != "" && b != "" && (strings.HasPrefix(long, short) || strings.HasSuffix(long, short))
}
