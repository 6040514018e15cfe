package improve

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/engine"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/replay"
)

// The conditions. Where there is no original, the baseline is record.Plain.
const (
	original = "original"
	revised  = "revised"
)

func (p *Plan) baseline() conditions.Condition {
	if p.original == nil {
		return conditions.Plain()
	}
	return conditions.Of(original, p.original)
}

// training is the experiment that measures revision n alone; 0 is the original.
func (p *Plan) training(n int, version *skill.Skill) engine.Config {
	condition := p.baseline()
	if n > 0 {
		condition = conditions.Of(revised, version)
	}
	cfg := p.stage("training-"+strconv.Itoa(n), p.Training, condition)
	cfg.Runs, cfg.Auto = p.TrainRuns, false
	return cfg
}

// compared returns the conditions of the held-out experiment. The winner is nil
// in the preview of a first draft.
func (p *Plan) compared(winner *skill.Skill) []conditions.Condition {
	if winner == nil {
		return []conditions.Condition{p.baseline(), {Name: revised}}
	}
	return []conditions.Condition{p.baseline(), conditions.Of(revised, winner)}
}

// stage returns the experiment in the named subfolder, on the named tasks.
func (p *Plan) stage(name string, tasks []string, arms ...conditions.Condition) engine.Config {
	cfg := p.cfg
	cfg.Loaded, cfg.Only = p.suite, tasks
	cfg.Tasks, cfg.Questions = nil, "" // the suite has them already
	cfg.Fresh = false                  // Prepare has built it
	cfg.Conditions = arms
	if p.original != nil {
		// A stage that measures a revision alone would otherwise leave the original in the target.
		cfg.Replaced = []*skill.Skill{p.original}
	}
	cfg.Dir, cfg.Within, cfg.Resume = filepath.Join(p.Dir, name), p.Dir, true
	return cfg
}

// run makes the runs that a stage still lacks, within what is left of the budget.
// whole is false if the budget ended the stage early.
func (s *search) run(ctx context.Context, cfg engine.Config) (rec *replay.Recording, whole bool, err error) {
	left := s.cfg.Budget().Less(s.spent)
	cfg.MaxTokens, cfg.MaxCost = left.Tokens, left.CostUSD
	stage, err := engine.Prepare(ctx, cfg)
	if err != nil {
		return nil, false, err
	}
	defer stage.Close()
	for _, warning := range stage.Warnings {
		if !slices.Contains(s.Test.Warnings, warning) && !slices.Contains(s.warned, warning) {
			s.warned = append(s.warned, warning)
			s.cfg.Logf("Warning: %s", warning)
		}
	}
	s.running.Store(stage)
	defer s.running.Store(nil)
	rec, err = stage.Run(ctx)
	status := stage.Status()
	s.spent.Add(status.Spent)
	s.agents.Add(status.Spent)
	s.runs += status.Done
	_, exhausted := left.Reached(status.Spent)
	return rec, status.Done >= status.Total || !exhausted, err
}
