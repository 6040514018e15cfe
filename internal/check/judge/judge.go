// Package judge has a model decide a run's criteria in prose.
//
// The judge is not told the run's condition: what only shows the guidance is taken
// out of the steps. It must quote the run for each criterion that it passes, and the
// quotes are looked up. The score is computed from its decisions, never asked for.
package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bench/bench/internal/ask"
	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
)

// A Judge decides criteria in prose. It is safe for concurrent use.
type Judge struct {
	model *ask.Model
	skill string // the text of --judge-skill, which is added to its instructions
}

func criteriaOf(task record.Task) []record.Check {
	return slices.DeleteFunc(slices.Clone(task.Checks), func(c record.Check) bool { return check.BasisOf(c) != check.ByJudge })
}

// New returns the judge that ask.Open finds by that name, with a skill of
// its own if skill is not nil. It calls no model.
func New(ctx context.Context, sb *sandbox.Sandbox, name string, skill *skill.Skill, log func(line string)) (*Judge, error) {
	asked, err := ask.Open(ctx, sb, name, log)
	if err != nil {
		return nil, fmt.Errorf("checks in prose need a judge (--judge provider/model, or an agent CLI): %w", err)
	}
	j := &Judge{model: asked}
	if skill != nil {
		j.skill, err = judgeSkill(sb, skill)
	}
	return j, err
}

// Name returns the judge's name, as --judge takes it.
func (j *Judge) Name() string { return j.model.Name() }

// Secrets returns the keys and login tokens that the judge is reached with.
func (j *Judge) Secrets() []string { return j.model.Secrets() }

// Work is what an agent did in one run.
type Work struct {
	Run    *record.Run
	Steps  *Steps // nil if the run's task has no criteria
	Answer string
	Diff   workspace.Diff // of Run.Changes
}

// Decide judges a run of e on all its criteria with one question. It returns
// nil for a task that has none. A judge that fails has still been paid, so an
// error may come with a judgement whose criteria are undecided.
func (j *Judge) Decide(ctx context.Context, e *record.Experiment, work Work) (*record.Judgement, error) {
	run := work.Run
	if work.Steps == nil {
		return nil, nil
	}
	task := work.Steps.task
	if task.Trigger != nil && (run.SkillUsed == nil || !*run.SkillUsed) {
		return j.unopened(run, task), nil
	}
	q := newQuestion(e, work, task)
	// If a reply is well formed and has a quote that cannot be found, the judge is
	// asked again. If no better reply comes, the criteria that have evidence still count.
	var last *reply
	_, exchange, err := ask.JSON(ctx, j.model, q.instructions(j.skill), q.text(), func(r reply) error {
		if err := q.checkForm(r); err != nil {
			return err
		}
		last = &r
		return q.checkQuotes(r)
	})
	judgement := &record.Judgement{
		Run: run.ID, Judge: j.Name(), Replies: exchange.Replies, Usage: exchange.Usage, CostUSD: exchange.CostUSD,
	}
	switch {
	case last != nil:
		judgement.Checks, err = q.results(*last), nil
	case exchange.Requests > 0 || errors.Is(err, ask.ErrUnanswered):
		judgement.Checks = q.undecided(err)
	default:
		return nil, err
	}
	return judgement, err
}

// KeepEarlier adds an earlier judgement of the same run to a later one. What it had
// decided stands, so that asking again is no second chance at a pass.
func KeepEarlier(earlier, later *record.Judgement) {
	if earlier == nil {
		return
	}
	bill := billOf(earlier)
	bill.Add(billOf(later))
	later.Replies, later.Usage, later.CostUSD = slices.Concat(earlier.Replies, later.Replies), bill.Usage, bill.CostUSD
	for _, old := range earlier.Checks {
		if i := slices.IndexFunc(later.Checks, func(r record.CheckResult) bool { return r.Name == old.Name }); i >= 0 && old.Score != nil {
			later.Checks[i] = old
		}
	}
}

func billOf(j *record.Judgement) spend.Bill {
	return spend.Bill{Requests: len(j.Replies), Usage: j.Usage, CostUSD: j.CostUSD}
}

// unopened fails every criterion of a trigger run that never opened the skill. That needs no model.
func (j *Judge) unopened(run *record.Run, task record.Task) *record.Judgement {
	judgement := &record.Judgement{Run: run.ID, Judge: j.Name(), Usage: &record.Usage{}}
	for _, check := range criteriaOf(task) {
		judgement.Checks = append(judgement.Checks, evidence.Result(check.Name, false, "the skill was not opened"))
	}
	return judgement
}
