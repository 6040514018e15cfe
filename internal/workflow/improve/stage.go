package improve

import (
	"context"
	"path/filepath"
	"strconv"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/runner"
)

// The names in an improvement's folder. Package record has those that replay needs.
const (
	improvedDir = "improved"
	diffFile    = "skill.diff"
	searchFile  = "search.json"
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
func (p *Plan) training(n int, version *skill.Skill) runner.Config {
	condition := p.baseline()
	if n > 0 {
		condition = conditions.Of(revised, version)
	}
	cfg := p.stage("training-"+strconv.Itoa(n), p.Training, condition)
	cfg.Design.Runs, cfg.Design.Auto = p.TrainRuns, false
	return cfg
}

func (p *Plan) heldOut(winner *skill.Skill) runner.Config {
	condition := conditions.Condition{Name: revised}
	if winner != nil {
		condition = conditions.Of(revised, winner)
	}
	return p.stage(resultdir.HeldOutDir, p.HeldOut, p.baseline(), condition)
}

func (p *Plan) stage(name string, tasks []string, arms ...conditions.Condition) runner.Config {
	cfg := p.cfg
	cfg.Tasks = runner.Tasks{Loaded: p.setup.Suite, Only: tasks}
	cfg.Target.Fresh = false // Prepare has built it
	cfg.Guidance.Conditions = arms
	cfg.Output.Dir, cfg.Output.Within, cfg.Output.Resume = filepath.Join(p.Dir, name), p.Dir, true
	return cfg
}

// run makes what a stage still lacks, within what is left of the budget. It
// reports whether the stage is whole.
func (s *search) run(ctx context.Context, cfg runner.Config) (rec *replay.Recording, whole bool, err error) {
	left := budgetOf(cfg.Limits).Less(s.spent)
	cfg.Limits.MaxTokens, cfg.Limits.MaxCost = left.Tokens, left.CostUSD
	stage, err := runner.Prepare(ctx, cfg)
	if err != nil {
		return nil, false, err
	}
	defer stage.Close()
	s.running.Store(stage)
	defer s.running.Store(nil)
	rec, err = stage.Run(ctx)
	status := stage.Status()
	cost := spend.Amount{Tokens: status.Tokens, CostUSD: status.CostUSD}
	s.spent.Add(cost)
	s.agents.Add(cost)
	s.runs += status.Done
	return rec, status.Done >= status.Total || within(cfg.Limits, cost), err
}
