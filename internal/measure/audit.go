package measure

import (
	"cmp"
	"slices"

	"github.com/bench/bench/record"
)

type findingRule struct {
	kind    record.FindingKind
	invalid bool
	general bool // it is reported once, not for each condition
	remedy  string
}

// findingRules is in the order in which findings are shown.
var findingRules = []findingRule{
	{kind: record.BaselineSawSkill, invalid: true,
		remedy: "Remove the guidance from wherever the baseline found it, and run again in a sandbox."},
	{kind: record.SawOtherGuidance, invalid: true,
		remedy: "Remove that guidance from wherever this condition found it, and run again in a sandbox."},
	{kind: record.SkillMissing, invalid: true,
		remedy: "Run `bench lint` on the skill: agents drop one whose front matter they cannot read. Or give it with --inject prompt."},
	{kind: record.OutsideWorkspace, invalid: true,
		remedy: "Run again with bench's sandbox, and name the workspace in the prompt of every condition."},
	{kind: record.ArmsDiffer, invalid: true,
		remedy: "Pin the model with --model, and run all conditions together, on one version of the agent and the target."},
	{kind: record.UnevenFailures, invalid: true,
		remedy: "Find out why these runs failed (`bench show`), mend that, and run them again with --resume."},
	{kind: record.UnscoredRuns, invalid: true,
		remedy: "Let the judge try again with --resume, or mend the grader (`bench verify`) and run anew."},
	{kind: record.Simulated, general: true,
		remedy: "These figures say nothing about a real model. For that, run a real agent with --agent."},
	{kind: record.BrokenCheck,
		remedy: "These runs have no score. Mend the check (`bench verify`), or let the judge answer with --resume."},
	{kind: record.PassesUntouched, general: true,
		remedy: "A saving on such a task may come from giving up, so it is not credited. Add a check that only finished work meets."},
	{kind: record.TestsEdited,
		remedy: "These runs were graded with the original tests. If the task is to change a test, ask for that in the prompt and name the file, or set edit_tests: true."},
	{kind: record.TestsRewritten,
		remedy: "The prompt seems to ask for that. Say so with edit_tests: true, or grade with the original tests with edit_tests: false."},
	{kind: record.DamagedTranscript,
		remedy: "What those lines held is not counted. Record with the agent's stdout going straight to a file, apart from stderr."},
	{kind: record.SkillUnused,
		remedy: "These runs stay in. Say in the skill's description when to use it (`bench trigger` tests that), or try --inject prompt."},
	{kind: record.PromptNamesSkill, general: true,
		remedy: "Write the task as a user would: the baseline is sent to look for a skill that it does not have."},
	{kind: record.AnswerInGuidance,
		remedy: "A gain on such a check may be mere copying. Unless that text is what the guidance is meant to teach, check a result that it does not hold."},
	{kind: record.ToolDenied,
		remedy: "The figures include the effort of working around the refusal. Allow the tool, or change the task."},
	{kind: record.Ceiling, remedy: "Only effort can differ. Add harder tasks or stricter checks."},
	{kind: record.Floor, remedy: "Check that the tasks can be solved (`bench verify`), or add easier ones."},
}

func ruleIndex(kind record.FindingKind) int {
	return slices.IndexFunc(findingRules, func(r findingRule) bool { return r.kind == kind })
}

func ruleOf(kind record.FindingKind) findingRule {
	if i := ruleIndex(kind); i >= 0 {
		return findingRules[i]
	}
	return findingRule{kind: kind}
}

// Invalidates reports whether a kind of finding makes a verdict invalid.
func Invalidates(kind record.FindingKind) bool { return ruleOf(kind).invalid }

// Audit groups the findings of single runs, and adds those that only show
// across runs. The order of runs does not matter.
func Audit(e *record.Experiment, runs []*record.Run) []record.AuditFinding {
	runs = slices.Clone(runs)
	slices.SortFunc(runs, func(a, b *record.Run) int { return cmp.Compare(a.ID, b.ID) })
	findings := append(groupFindings(runs), auditAgents(e, runs)...)
	findings = append(findings, AnswersInGuidance(e)...)
	for i := range findings {
		rule := ruleOf(findings[i].Kind)
		findings[i].Invalid, findings[i].Remedy = rule.invalid, rule.remedy
	}
	slices.SortStableFunc(findings, func(a, b record.AuditFinding) int { return cmp.Compare(ruleIndex(a.Kind), ruleIndex(b.Kind)) })
	return findings
}

func groupFindings(runs []*record.Run) []record.AuditFinding {
	type group struct {
		kind                    record.FindingKind
		agent, model, condition string
	}
	var findings []record.AuditFinding
	index := map[group]int{}
	for _, run := range runs {
		for _, f := range run.Findings {
			g := group{f.Kind, run.Agent, run.Model, run.Condition}
			if ruleOf(f.Kind).general {
				g.condition = ""
			}
			i, ok := index[g]
			if !ok {
				i, index[g] = len(findings), len(findings)
				findings = append(findings, record.AuditFinding{Kind: f.Kind, Agent: g.agent, Model: g.model, Condition: g.condition, Evidence: f.Evidence})
			}
			findings[i].Runs = append(findings[i].Runs, run.ID)
		}
	}
	return findings
}
