package improve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/workflow"
	"github.com/bench/bench/replay"
)

// A Result is the outcome of an improvement.
type Result struct {
	// Accepted says that the winner is better than the original on the held-out tasks.
	Accepted bool `json:"accepted"`
	// Simulated says that some runs had no real model behind them.
	Simulated bool `json:"simulated"`
	// Winner is the revision that did best in training; 0 if none beat the original.
	Winner int      `json:"winner"`
	Stop   Stop     `json:"stop"`
	Trials []*Trial `json:"training"`
	// Failures are what still fails: with the winner on the held-out tasks or,
	// if there is none, with the original in training.
	Failures []Failure `json:"failures"`
	// Improved is the path of the accepted guidance, and Diff that of the
	// winner's changes, accepted or not.
	Improved string `json:"improved,omitempty"`
	Diff     string `json:"diff,omitempty"`
	// Tokens and CostUSD are totals over agents, judges and the reviser, as far
	// as they were reported.
	Tokens  *float64 `json:"tokens"`
	CostUSD *float64 `json:"cost_usd"`

	// HeldOut is the experiment on the held-out tasks; nil if there is no winner.
	HeldOut *replay.Recording `json:"-"`
	// Unfinished says that the budget ended that experiment early.
	Unfinished bool `json:"unfinished"`
}

// Run searches for a better version and tests it. After an error, a plan with
// Resume set goes on from there.
func (p *Plan) Run(ctx context.Context) (*Result, error) {
	if err := p.Ready(); err != nil {
		return nil, err
	}
	folder, err := resultdir.Lock(p.Dir)
	if err != nil {
		return nil, fmt.Errorf("cannot write the results: %w", err)
	}
	defer folder.Close()
	workflow.MarkOwn(p.preview.Dir, p.preview.Experiment)
	s := &search{Plan: p, folder: folder}
	end, err := s.find(ctx)
	if err != nil {
		return nil, err
	}
	r := &Result{Winner: end.Winner, Stop: end.Stop, Trials: s.trials, Failures: s.best().Failures}
	r.Simulated = slices.ContainsFunc(s.trials, func(t *Trial) bool { return t.simulated })
	if end.Winner > 0 {
		err = s.test(ctx, end, r)
	}
	r.Tokens, r.CostUSD = s.spent.Tokens, s.spent.CostUSD
	return r, err
}

// test measures the winner afresh against the original, and keeps it if it is better.
func (s *search) test(ctx context.Context, end searchEnd, r *Result) error {
	if end.Winner >= len(s.trials) {
		return fmt.Errorf("%s names revision %d, which was not measured within the budget; raise it", filepath.Join(s.Dir, resultdir.SearchFile), end.Winner)
	}
	winner := s.trials[end.Winner].skill
	r.Diff = filepath.Join(s.Dir, resultdir.DiffFile)
	if err := errors.Join(
		s.writeJSON(resultdir.SearchFile, end),
		s.folder.WriteFile(resultdir.DiffFile, s.diff(winner)),
		disk.Discard(filepath.Join(s.Dir, resultdir.ImprovedDir)), // more runs can overturn an earlier acceptance
	); err != nil {
		return err
	}
	s.cfg.Logf("Measuring revision %d against the original on the held-out tasks.", end.Winner)
	rec, whole, err := s.run(ctx, s.stage(resultdir.HeldOutDir, s.HeldOut, s.compared(winner)...))
	if err != nil {
		return err
	}
	r.HeldOut, r.Unfinished, r.Failures = rec, !whole, failures(rec, revised)
	comparisons := analyze.Analyze(rec.Experiment, rec.Runs).Comparisons
	r.Accepted = len(comparisons) > 0 && !slices.ContainsFunc(comparisons, func(c analyze.Comparison) bool { return c.Verdict != analyze.Better })
	if r.Accepted {
		r.Improved = filepath.Join(s.Dir, resultdir.ImprovedDir, s.Skill)
		_, err = s.write(ctx, resultdir.ImprovedDir, winner.Text)
	}
	return err
}

// diff returns a patch that applies with "patch -p1" in the original's folder.
func (s *search) diff(winner *skill.Skill) []byte {
	if s.original == nil {
		return diff.Diff("/dev/null", nil, "b/"+skill.FileName, []byte(winner.Text))
	}
	name := filepath.Base(cmp.Or(s.original.File, skill.FileName))
	return diff.Diff("a/"+name, []byte(s.original.Written), "b/"+name, []byte(winner.Text))
}
