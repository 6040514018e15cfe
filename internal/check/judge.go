package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bench/bench/internal/ask"
	"github.com/bench/bench/internal/model"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// A Judge decides criteria in prose. It is safe for concurrent use.
type Judge struct {
	model *ask.Model
	skill string // its own, as part of its instructions
}

func criteriaOf(task record.Task) []record.Check {
	return slices.DeleteFunc(slices.Clone(task.Checks), func(c record.Check) bool { return c.Basis() != record.ByJudge })
}

// NewJudge returns the judge that ask.Open finds by that name, with a skill of
// its own if skill is not nil. It calls no model.
func NewJudge(ctx context.Context, sb *sandbox.Sandbox, name string, skill *skill.Skill, log func(line string)) (*Judge, error) {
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

// Grade judges a stored run on all its criteria with one question. It returns
// nil for a task that has none. A judge that fails has still been paid, so an
// error may come with a judgement whose criteria are undecided.
func (j *Judge) Grade(ctx context.Context, rec *replay.Recording, run *record.Run) (*record.Judgement, error) {
	i := slices.IndexFunc(rec.Experiment.Tasks, func(t record.Task) bool { return t.Name == run.Task })
	if i < 0 || len(criteriaOf(rec.Experiment.Tasks[i])) == 0 {
		return nil, nil
	}
	task := rec.Experiment.Tasks[i]
	if task.Trigger != nil && (run.SkillUsed == nil || !*run.SkillUsed) {
		return j.unopened(run, task), nil
	}
	h, err := newHearing(rec, run, task)
	if err != nil {
		return nil, err
	}
	// A ruling that is whole but for a quote is asked for again. If no better one
	// comes, it stands as far as its evidence goes.
	var last *ruling
	_, exchange, err := ask.JSON(ctx, j.model, h.instructions(j.skill), h.question(), func(r ruling) error {
		if err := h.checkForm(r); err != nil {
			return err
		}
		last = &r
		return h.checkQuotes(r)
	})
	judgement := &record.Judgement{
		Run: run.ID, Judge: j.Name(), Replies: exchange.Replies, Usage: exchange.Usage, CostUSD: exchange.CostUSD,
	}
	switch {
	case last != nil:
		judgement.Checks, err = h.results(*last), nil
	case exchange.Requests > 0 || errors.Is(err, ask.ErrUnanswered):
		judgement.Checks = h.undecided(err)
	default:
		return nil, err
	}
	return judgement, err
}

// Carry adds an earlier judgement of the same run to a later one. What it had
// decided stands, so that asking again is no second chance at a pass.
func Carry(earlier, later *record.Judgement) {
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

func billOf(j *record.Judgement) model.Bill {
	return model.Bill{Requests: len(j.Replies), Usage: j.Usage, CostUSD: j.CostUSD}
}

// unopened needs no model: a skill that was never opened was not followed.
func (j *Judge) unopened(run *record.Run, task record.Task) *record.Judgement {
	judgement := &record.Judgement{Run: run.ID, Judge: j.Name(), Usage: &record.Usage{}}
	for _, check := range criteriaOf(task) {
		judgement.Checks = append(judgement.Checks, record.Decided(check.Name, false, "the skill was not opened"))
	}
	return judgement
}
