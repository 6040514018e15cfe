package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bench/bench/internal/ask"
	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/suites"
)

// JudgeName returns the user's judge, else the suite's, else the first real
// agent under test, whose login is the one most likely to work.
func (p *Plan) JudgeName() string {
	name := cmp.Or(p.cfg.Agents.Judge, p.suite.Judge)
	for _, c := range p.cells {
		name = cmp.Or(name, c.agent.JudgeName(c.Model))
	}
	return name
}

func (p *Plan) findJudge(ctx context.Context) error {
	if !slices.ContainsFunc(p.suite.Tasks, needsJudge) {
		return nil
	}
	skill, err := p.judgeSkill(ctx)
	if err != nil {
		return err
	}
	if p.judge, p.noJudge = check.NewJudge(ctx, p.sandbox, p.JudgeName(), skill, p.cfg.Hooks.Log); p.noJudge != nil {
		p.warnf("%v", p.noJudge)
	}
	return nil
}

func (p *Plan) judgeSkill(ctx context.Context) (*skill.Skill, error) {
	source := cmp.Or(p.cfg.Agents.JudgeSkill, p.suite.JudgeSkill)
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
	return slices.ContainsFunc(task.Checks, func(c record.Check) bool { return c.Basis() == record.ByJudge })
}

// setCriteria takes from the judge what the transcript decides, now that the
// header has the guidance. A suite may then need no judge at all.
func (p *Plan) setCriteria(e *record.Experiment) {
	suite := *p.suite // it may be the caller's
	suite.Tasks = slices.Clone(suite.Tasks)
	for i := range e.Tasks {
		e.Tasks[i].Checks = suites.ForBlindJudge(e.Tasks[i], e.Conditions)
		suite.Tasks[i].Checks = e.Tasks[i].Checks
	}
	p.suite = &suite
	if slices.ContainsFunc(suite.Tasks, needsJudge) {
		return
	}
	if p.noJudge != nil {
		p.Warnings = slices.DeleteFunc(p.Warnings, func(warning string) bool { return warning == p.noJudge.Error() })
	}
	p.judge, p.noJudge, e.Judge = nil, nil, ""
}

// judgeEarlier judges the runs that an interruption or the judge left undecided.
func (x *execution) judgeEarlier(ctx context.Context) {
	if x.judge == nil {
		return
	}
	for _, run := range x.store.runs() {
		if !run.Judgement.Whole() && x.halted.Err() == nil {
			x.group.Go(func() error {
				x.fail(x.judgeRun(ctx, run))
				return nil
			})
		}
	}
}

// judgeRun adds the judge's answer to a saved run whose task asks for one.
func (x *execution) judgeRun(ctx context.Context, run *record.Run) error {
	if x.judge == nil || !run.Counts() ||
		!slices.ContainsFunc(x.suite.Tasks, func(t suites.Task) bool { return t.Name == run.Task && needsJudge(t) }) {
		return nil
	}
	tried := run.Judgement != nil
	judgement, failure := x.judge.Grade(ctx, &replay.Recording{Dir: x.Dir, Experiment: x.Experiment}, run)
	if judgement != nil {
		if err := x.keepJudgement(run, judgement); err != nil {
			return err
		}
	}
	// One run that the judge cannot take must not keep the others from being made.
	// Those that it has failed before come first after a resume, and do not count.
	// Whether a skill fires needs no judge, and the model under test may be too weak to be one.
	optional := x.Experiment.Kind == record.KindTrigger && x.cfg.Agents.Judge == ""
	if errors.Is(failure, ask.ErrUnanswered) && (optional || tried || x.unanswered.Add(1) < 2) {
		x.cfg.logf("%s: warning: it is not judged: %v", run.ID, failure)
		return nil
	} else if failure != nil {
		return fmt.Errorf("cannot judge %s: %w", run.ID, failure)
	}
	x.unanswered.Store(0)
	return nil
}

func (x *execution) keepJudgement(run *record.Run, judgement *record.Judgement) error {
	x.tally.stop("", spendOf(judgement.Usage, judgement.CostUSD))
	check.Carry(run.Judgement, judgement)
	if err := x.store.SaveJudgement(judgement); err != nil {
		return err
	}
	run.Judgement = judgement
	transcript, err := x.store.File(resultdir.RunPath(run.ID, resultdir.TranscriptFile))
	if err != nil {
		return err
	}
	defer transcript.Close()
	_, err = readrun.Measure(x.Experiment, run, transcript, nil)
	return err
}
