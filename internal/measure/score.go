package measure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/record"
)

// Grade sets a run's checks, score and passed from the results that it holds
// and from its judgement. It reads no transcript, and may be called again.
func Grade(e *record.Experiment, run *record.Run) { grade(e, taskOf(e, run), run) }

func taskOf(e *record.Experiment, run *record.Run) *record.Task {
	for i := range e.Tasks {
		if e.Tasks[i].Name == run.Task {
			return &e.Tasks[i]
		}
	}
	return &record.Task{}
}

func grade(e *record.Experiment, task *record.Task, run *record.Run) {
	run.Passed = nil
	delete(run.Metrics, record.Score)
	run.Findings = slices.DeleteFunc(run.Findings, func(f record.Finding) bool { return f.Kind == record.BrokenCheck })
	if !run.Counts() || len(task.Checks) == 0 {
		return
	}
	results := make([]record.CheckResult, len(task.Checks))
	for i, check := range task.Checks {
		results[i] = ResultOf(check, run)
	}
	run.Checks = results
	// A run with an undecided check gets no score, even if it has already failed another check.
	// Otherwise such runs would count when they fail and be left out when they might pass, which
	// would lower the mean.
	if i := slices.IndexFunc(results, func(r record.CheckResult) bool { return r.Score == nil }); i >= 0 {
		why := "the check " + evidence.Quote(results[i].Name) + " was not decided: " + evidence.Quote(results[i].Error)
		run.Findings = append(run.Findings, record.Finding{Kind: record.BrokenCheck, Evidence: why})
	} else if score, passed, ok := weighChecks(e, task.Checks, results); ok {
		run.Metrics[record.Score], run.Passed = score, &passed
	}
}

// ResultOf returns the last result that the run holds for check.
func ResultOf(c record.Check, run *record.Run) record.CheckResult {
	held, missing := run.Checks, "it was not run"
	if check.BasisOf(c) == check.ByJudge {
		held, missing = nil, "the judge has not answered"
		if run.Judgement != nil {
			held = run.Judgement.Checks
		}
	}
	for _, result := range slices.Backward(held) {
		if result.Name == c.Name {
			return result
		}
	}
	return record.CheckResult{Name: c.Name, Error: missing}
}

func weighChecks(e *record.Experiment, checks []record.Check, results []record.CheckResult) (score float64, passed, ok bool) {
	var met, total float64
	passed = true
	for i, check := range checks {
		if !Scored(e, check) {
			continue
		}
		if check.Critical && !results[i].Passed {
			return 0, false, true
		}
		weight := cmp.Or(check.Weight, 1)
		met, total = met+weight**results[i].Score, total+weight
		passed = passed && results[i].Passed
	}
	return met / total, passed, total > 0
}

// Scored reports whether a check counts towards the score. A check that asks for the
// guidance under test to be opened does not count, nor one that needs a file which
// some condition lacks, since that condition could never meet it. A trigger
// experiment compares no conditions, so all its checks count.
func Scored(e *record.Experiment, c record.Check) bool {
	switch {
	case e.Kind == record.KindTrigger:
		return true
	case c.Skill != "":
		name, _, _ := strings.Cut(c.Skill, "/")
		return !underTest(e, name)
	}
	able := 0
	for _, condition := range e.Conditions {
		if slices.ContainsFunc(condition.Guidance, func(g record.Guidance) bool { return check.Needs(c, g, e.Target) }) {
			able++
		}
	}
	return able == 0 || able == len(e.Conditions)
}
