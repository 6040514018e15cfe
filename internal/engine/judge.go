package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/check/judge"
	"github.com/bench/bench/internal/criteria"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// JudgeName returns the user's judge, else the suite's, else the first real
// agent under test, whose login is the one most likely to work.
func (p *Plan) JudgeName() string {
	name := cmp.Or(p.cfg.Judge, p.suite.Judge)
	for _, c := range p.cells {
		name = cmp.Or(name, c.agent.JudgeName(c.Model))
	}
	return name
}

// findJudge opens the judge if a task needs one. A judge that is not available is
// only a warning here, so that a dry run can still show the plan.
func (p *Plan) findJudge(ctx context.Context) error {
	if !slices.ContainsFunc(p.suite.Tasks, needsJudge) {
		return nil
	}
	skill, err := findJudgeSkill(ctx, cmp.Or(p.cfg.JudgeSkill, p.suite.JudgeSkill))
	if err != nil {
		return err
	}
	p.judge, p.noJudge = judge.New(ctx, p.sandbox, p.JudgeName(), skill, p.cfg.Log)
	return nil
}

// findJudgeSkill returns nil if source is empty.
func findJudgeSkill(ctx context.Context, source string) (*skill.Skill, error) {
	if source == "" {
		return nil, nil
	}
	found, err := skill.Find(ctx, source)
	if err != nil {
		return nil, err
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("the judge takes one skill, and %s holds %d", source, len(found))
	}
	return found[0], nil
}

func needsJudge(task suites.Task) bool {
	return slices.ContainsFunc(task.Checks, func(c record.Check) bool { return check.BasisOf(c) == check.ByJudge })
}

// setCriteria rewrites the criteria that ask about the guidance itself, which a judge
// that is not told the condition cannot decide, as checks on the transcript. If no
// criterion in prose is left, the plan drops its judge.
func (p *Plan) setCriteria(e *record.Experiment) {
	for i := range e.Tasks {
		e.Tasks[i].Checks = criteria.ForBlindJudge(e.Tasks[i], e.Conditions)
		p.suite.Tasks[i].Checks = e.Tasks[i].Checks // setup made a copy, so a caller's suite is not changed
	}
	if !slices.ContainsFunc(p.suite.Tasks, needsJudge) {
		p.judge, p.noJudge = nil, nil
	}
}
