// Package improve has a model revise a skill, and finds out whether that helped.
//
// The reviser sees only the training tasks, and only they choose the best
// revision. The best of several noisy results tends to look better than it is, so
// the winner is measured again, once, against the original on held-out tasks.
//
// Each stage is an ordinary experiment in a folder of its own. A resume goes
// through all the stages again, and pays nothing for those that are finished.
package improve

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bench/bench/internal/ask"
	"github.com/bench/bench/internal/engine"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/schedule"
	"github.com/bench/bench/internal/setup"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/suites"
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
	Test engine.Summary `json:"test"`
	// TrainingList describes the tasks of Training, as Test does the others.
	TrainingList []engine.TaskSummary `json:"training_task_list"`

	cfg      engine.Config
	suite    *suites.Suite
	original *skill.Skill // nil for a draft
	// preview is an experiment on every task that is never run. It has checked what
	// the stages need, and lends the reviser its sandbox and its target.
	preview   *engine.Plan
	reviser   *ask.Model
	noReviser error
	stageRuns int // of one training stage
	running   atomic.Pointer[engine.Plan]
}

// Prepare checks everything that can be checked for free. The design in cfg is that
// of the held-out experiment, and its limits hold for all the stages together.
// Close the Plan after use.
func Prepare(ctx context.Context, cfg engine.Config) (*Plan, error) {
	inputs, err := setup.Load(ctx, cfg.Options)
	if err != nil {
		return nil, err
	}
	settings := cfg.Improve
	p := &Plan{
		cfg: cfg, suite: inputs.Suite,
		Revisions: cmp.Or(settings.Revisions, DefaultRevisions), TrainRuns: cmp.Or(settings.TrainRuns, DefaultTrainRuns),
	}
	if err := p.chooseSkill(inputs.Named()); err != nil {
		return nil, err
	}
	if err := p.split(); err != nil {
		return nil, err
	}
	if err := p.chooseFolder(); err != nil {
		return nil, err
	}
	whole := p.stage("preview", nil, p.compared(p.original)...)
	whole.Fresh, whole.Resume = cfg.Fresh, false
	if p.preview, err = engine.Prepare(ctx, whole); err != nil {
		return nil, err
	}
	p.summarize()
	p.openReviser(ctx)
	return p, nil
}

// Close removes the plan's temporary files.
func (p *Plan) Close() error { return p.preview.Close() }

// Ready returns the reason why Run would fail for want of a judge or reviser, if any.
func (p *Plan) Ready() error { return cmp.Or(p.noReviser, p.preview.Ready()) }

// Consent returns what the user has to agree to before the plan runs, if anything.
func (p *Plan) Consent() string { return p.preview.ConsentTo(p.Runs) }

// Status reports on the stage that is running. It may be called while Run is.
func (p *Plan) Status() schedule.Status {
	if stage := p.running.Load(); stage != nil {
		return stage.Status()
	}
	return schedule.Status{}
}

func (p *Plan) chooseSkill(guidance []*skill.Skill) error {
	switch len(guidance) {
	case 0:
		p.Skill, p.Draft = draftName(p.suite.Name), true
	case 1:
		p.Skill, p.original = guidance[0].Name, guidance[0]
	default:
		return fmt.Errorf("improve revises one skill, and %d were found; pick one with --skill 'SOURCE#%s'", len(guidance), guidance[0].Name)
	}
	return nil
}

// draftName turns a suite's name into a valid name for a skill.
func draftName(suite string) string {
	words := strings.FieldsFunc(strings.ToLower(suite), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words, "-")
	return cmp.Or(strings.TrimRight(name[:min(len(name), 64)], "-"), "draft")
}

func (p *Plan) chooseFolder() error {
	p.Dir = cmp.Or(p.cfg.Dir, filepath.Join(resultdir.DefaultParent, p.Skill+time.Now().Format("-improve-20060102-150405")))
	if !p.cfg.Resume && !resultdir.Unstarted(p.Dir) {
		return fmt.Errorf("%s already exists and is not empty; choose another --out, or continue it with --resume", p.Dir)
	}
	return nil
}

func (p *Plan) summarize() {
	training := p.preview.SummaryOf(p.Training)
	p.Test, p.TrainingList = p.preview.SummaryOf(p.HeldOut), training.TaskList
	p.Test.Dir = filepath.Join(p.Dir, resultdir.HeldOutDir)
	p.Test.Warnings = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Test.Warnings, training.Warnings))))
	p.stageRuns = p.TrainRuns * len(p.Training) * len(training.Agents)
	made, _ := filepath.Glob(filepath.Join(p.Dir, "*", resultdir.RunsDir, "*")) // on an error, Runs is still an upper bound
	p.Runs = max(p.stageRuns*(1+p.Revisions)+p.Test.Runs-len(made), 0)
}

// openReviser leaves its error for Ready, so that a dry run can still show the plan.
func (p *Plan) openReviser(ctx context.Context) {
	name := cmp.Or(p.cfg.Improve.Reviser, p.preview.JudgeName())
	reviser, err := ask.Open(ctx, p.preview.Setup.Sandbox, name, p.cfg.Log)
	if err != nil {
		p.noReviser = fmt.Errorf("improve needs a model to revise the skill (--reviser provider/model, or an agent CLI): %w", err)
		p.Test.Warnings = append(p.Test.Warnings, p.noReviser.Error())
		return
	}
	p.reviser, p.Reviser = reviser, reviser.Name()
}
