// Package improve has a model revise a skill, and finds out whether that helped.
//
// The model sees the training tasks alone, and they alone choose the best
// revision. That choice flatters the winner, so its training figures are never
// the result: it is measured afresh against the original on held-out tasks, once.
//
// Each stage is an ordinary experiment in a folder of its own. To resume is to
// go through the stages again, where a finished one costs nothing.
package improve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bench/bench/internal/ask"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/setup"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/workflow"
	"github.com/bench/bench/record"
	"github.com/bench/bench/runner"
)

// The values of settings that are left at zero.
const (
	DefaultRevisions = 4
	DefaultTrainRuns = 2
)

// A Plan is an improvement that has been checked and is ready to run.
type Plan struct {
	Dir string `json:"dir"`
	// Skill is the name of the guidance; with Draft, there is none yet.
	Skill     string   `json:"skill"`
	Draft     bool     `json:"draft"`
	Training  []string `json:"training_tasks"`
	HeldOut   []string `json:"held_out_tasks"`
	Reviser   string   `json:"reviser"`
	Revisions int      `json:"revisions"`
	TrainRuns int      `json:"train_runs"`
	// Runs is the most agent runs that are still to make.
	Runs int `json:"runs"`
	// Test is the plan of the held-out experiment.
	Test runner.Summary `json:"test"`
	// TrainingList describes the tasks of Training, as Test does the others.
	TrainingList []runner.TaskSummary `json:"training_task_list"`

	cfg        runner.Config
	header     *record.Experiment // of the first stage
	setup      *setup.Setup
	original   *skill.Skill // nil for a draft
	reviser    *ask.Model
	stageRuns  int // of one training stage
	consent    string
	notReady   error
	withRemedy func(error) error
	running    atomic.Pointer[runner.Plan]
}

// Prepare checks everything that can be checked for free. The design in cfg is that
// of the held-out experiment, and its limits hold for all the stages together.
// Close the Plan after use.
func Prepare(ctx context.Context, cfg runner.Config) (*Plan, error) {
	s, err := setup.WithoutAgent(ctx, workflow.SetupOptions(cfg))
	if err != nil {
		return nil, err
	}
	p := &Plan{
		cfg: cfg, setup: s,
		Revisions: cmp.Or(cfg.Spec.Improve.Revisions, DefaultRevisions), TrainRuns: cmp.Or(cfg.Spec.Improve.TrainRuns, DefaultTrainRuns),
	}
	for _, step := range []func(context.Context) error{p.chooseSkill, p.split, p.chooseFolder, p.preview} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, p.Close())
		}
	}
	return p, nil
}

// Close removes the plan's temporary files.
func (p *Plan) Close() error { return p.setup.Close() }

// Ready returns the reason why Run would fail for want of a judge or reviser, if any.
func (p *Plan) Ready() error { return p.notReady }

// Consent returns what the user has to agree to before the plan runs, if anything.
func (p *Plan) Consent() string { return p.consent }

// Status reports on the stage that is running. It may be called while Run is.
func (p *Plan) Status() runner.Status {
	if stage := p.running.Load(); stage != nil {
		return stage.Status()
	}
	return runner.Status{}
}

func (p *Plan) chooseSkill(context.Context) error {
	switch guidance := p.setup.UnderTest; len(guidance) {
	case 0:
		p.Skill, p.Draft = draftName(p.setup.Suite.Name), true
	case 1:
		p.Skill, p.original = guidance[0].Name, guidance[0]
	default:
		return fmt.Errorf("improve revises one skill, and %d were found; pick one with --skill 'SOURCE#%s'", len(guidance), guidance[0].Name)
	}
	return nil
}

// draftName makes a skill's name of a suite's.
func draftName(suite string) string {
	words := strings.FieldsFunc(strings.ToLower(suite), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words, "-")
	return cmp.Or(strings.TrimRight(name[:min(len(name), 64)], "-"), "draft")
}

func (p *Plan) chooseFolder(context.Context) error {
	out := p.cfg.Output
	p.Dir = cmp.Or(out.Dir, filepath.Join("results", p.Skill+time.Now().Format("-improve-20060102-150405")))
	if !out.Resume && !resultdir.Unstarted(p.Dir) {
		return fmt.Errorf("%s already exists and is not empty; choose another --out, or continue it with --resume", p.Dir)
	}
	return nil
}

// preview prepares the first stage and one like the last, so that what either
// lacks is known before the first run.
func (p *Plan) preview(ctx context.Context) error {
	first, err := runner.Prepare(ctx, p.training(0, p.original))
	if err != nil {
		return err
	}
	defer first.Close()
	cfg := p.heldOut(p.original)
	cfg.Output = runner.Output{Dir: filepath.Join(p.Dir, "preview")} // never written
	last, err := runner.Prepare(ctx, cfg)
	if err != nil {
		return err
	}
	defer last.Close()

	training := first.Summary()
	p.header = first.Experiment
	p.Test, p.TrainingList, p.stageRuns = last.Summary(), training.TaskList, first.Status().Total
	p.Test.Dir = filepath.Join(p.Dir, resultdir.HeldOutDir)
	made, _ := filepath.Glob(filepath.Join(p.Dir, "*", resultdir.RunsDir, "*")) // the count is only an upper bound
	p.Runs = max(p.stageRuns*(1+p.Revisions)+p.Test.Runs-len(made), 0)
	p.consent, p.withRemedy = first.ConsentTo(p.Runs), first.WithRemedy
	p.Test.Warnings = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Test.Warnings, training.Warnings))))

	if p.reviser, err = ask.Open(ctx, p.setup.Sandbox, cmp.Or(p.cfg.Spec.Improve.Reviser, first.JudgeName()), p.cfg.Hooks.Log); err != nil {
		err = fmt.Errorf("improve needs a model to revise the skill (--reviser provider/model, or an agent CLI): %w", err)
		p.Test.Warnings = append(p.Test.Warnings, err.Error())
	} else {
		p.Reviser = p.reviser.Name()
	}
	p.notReady = cmp.Or(err, first.Ready(), last.Ready())
	return nil
}

func (p *Plan) logf(format string, args ...any) {
	if log := p.cfg.Hooks.Log; log != nil {
		log(fmt.Sprintf(format, args...))
	}
}
