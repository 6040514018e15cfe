package improve

import (
	"context"
	"path/filepath"
	"strconv"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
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

func (p *Plan) baseline() runner.Condition {
	if p.original == nil {
		return runner.Condition{Name: record.Plain}
	}
	return runner.Condition{Name: original, Guidance: []*skill.Skill{p.original}}
}

// training is the experiment that measures revision n alone; 0 is the original.
func (p *Plan) training(n int, version *skill.Skill) runner.Config {
	condition := p.baseline()
	if n > 0 {
		condition = runner.Condition{Name: revised, Guidance: []*skill.Skill{version}}
	}
	cfg := p.stage("training-"+strconv.Itoa(n), p.Training, condition)
	cfg.Design.Runs, cfg.Design.Auto = p.TrainRuns, false
	return cfg
}

func (p *Plan) heldOut(winner *skill.Skill) runner.Config {
	condition := runner.Condition{Name: revised}
	if winner != nil {
		condition.Guidance = []*skill.Skill{winner}
	}
	return p.stage(resultdir.HeldOutDir, p.HeldOut, p.baseline(), condition)
}

func (p *Plan) stage(name string, tasks []string, conditions ...runner.Condition) runner.Config {
	cfg := p.cfg.Config
	cfg.Tasks = runner.Tasks{Loaded: p.rehearsal.Suite, Only: tasks}
	cfg.Target.Fresh = false // the rehearsal has built it
	cfg.Guidance.Conditions = conditions
	cfg.Output.Dir, cfg.Output.Within, cfg.Output.Resume = filepath.Join(p.Dir, name), p.Dir, true
	return cfg
}

// run makes what a stage still lacks, within what is left of the budget. It
// reports whether the stage is whole.
func (s *search) run(ctx context.Context, cfg runner.Config) (rec *replay.Recording, whole bool, err error) {
	cfg.Limits = s.spent.leaves(cfg.Limits)
	stage, err := runner.Prepare(ctx, cfg)
	if err != nil {
		return nil, false, err
	}
	defer stage.Close()
	s.running.Store(stage)
	defer s.running.Store(nil)
	rec, err = stage.Run(ctx)
	status := stage.Status()
	cost := spend{status.Tokens, status.CostUSD}
	s.spent.add(cost)
	s.agents.add(cost)
	s.runs += status.Done
	return rec, status.Done >= status.Total || cost.within(cfg.Limits), err
}
