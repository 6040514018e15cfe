package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/schedule"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

const resultsDir = "results"

// Stored returns the header of the experiment in a results folder.
func Stored(dir string) (*record.Experiment, error) { return resultdir.Header(dir) }

// used reports whether dir holds more than a bench that was killed before its
// first run would leave.
func used(dir string) (bool, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("cannot use %s for the results: %w", dir, err)
	}
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !resultdir.Bookkeeping(e.Name()) }), nil
}

// checkFolder refuses, before any build, to write over earlier results.
func (p *Plan) checkFolder(context.Context) error {
	out := p.cfg.Output
	if out.Dir == "" {
		return nil
	}
	taken, err := used(out.Dir)
	if err != nil || !taken || out.Resume || p.shard != nil {
		return err
	}
	return errTaken(out.Dir)
}

func errTaken(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, resultdir.ExperimentFile)); err != nil {
		return fmt.Errorf("%s already exists and is not empty; choose another --out", dir)
	}
	return fmt.Errorf("%s already holds results; choose another --out, or continue them with --resume %s", dir, shell.Quote(dir))
}

// chooseFolder names the results folder, and takes up what it already holds.
func (p *Plan) chooseFolder(context.Context) error {
	p.Dir = cmp.Or(p.cfg.Output.Dir, p.defaultDir())
	if err := p.relateToFolder(); err != nil {
		return err
	}
	if taken, err := used(p.Dir); !taken || !p.cfg.Output.Resume && p.shard == nil {
		return err
	}
	return p.resume()
}

// defaultDir is the same each time for a shard, so that a restarted one resumes.
func (p *Plan) defaultDir() string {
	name := filepath.Join(resultsDir, schedule.Slug(p.suite.Name))
	if s := p.shard; s != nil {
		return fmt.Sprintf("%s-%s-shard-%d-of-%d", name, p.Experiment.ID[:8], s.Index, s.Count)
	}
	name += time.Now().Format("-20060102-150405")
	dir := name
	for n := 2; disk.Exists(dir); n++ {
		dir = fmt.Sprintf("%s-%d", name, n)
	}
	return dir
}

// claimDefaultDir moves on to another name if a bench that was started in the
// same second has taken this one. Lock reports any other trouble.
func (p *Plan) claimDefaultDir() {
	if p.cfg.Output.Dir != "" || p.shard != nil || os.MkdirAll(resultsDir, 0o777) != nil {
		return
	}
	planned := p.Dir
	for errors.Is(os.Mkdir(p.Dir, 0o777), fs.ErrExist) {
		p.Dir = p.defaultDir()
	}
	if p.Dir != planned {
		p.cfg.logf("Another bench has taken %s, so the results go to %s.", planned, p.Dir)
	}
}

// relateToFolder makes the header's local paths relative to the results
// folder, so that they hold in any checkout and name no home folder.
func (p *Plan) relateToFolder() error {
	dir, err := filepath.Abs(p.Dir)
	if err != nil {
		return err
	}
	e := p.Experiment
	if e.From, err = os.Getwd(); err != nil {
		return err
	}
	e.Spec = spec.Stored(e.Spec, dir)
	paths := []*string{&e.From}
	if e.Suite.Local {
		paths = append(paths, &e.Suite.Source)
	}
	if e.Target != nil && filepath.IsAbs(e.Target.Repo) {
		target := *e.Target
		if e.Target = &target; e.Suite.Local || p.cfg.Target.Repo != "" {
			paths = append(paths, &target.Repo)
		} else {
			target.Repo = e.Suite.Source // part of a built-in suite
		}
	}
	for _, c := range e.Conditions {
		for i := range c.Guidance {
			if g := &c.Guidance[i]; g.Local {
				paths = append(paths, &g.Source)
			}
		}
	}
	for _, path := range paths {
		if rel, err := filepath.Rel(dir, *path); err == nil {
			*path = filepath.ToSlash(rel)
		}
	}
	return nil
}

// resume checks that the folder holds this very experiment, and loads its runs.
func (p *Plan) resume() error {
	old, err := Stored(p.Dir)
	if err != nil {
		return err
	}
	if p.earlier, err = load(p.Dir); err != nil {
		return err
	}
	e := p.Experiment
	changed := differences(old, e)
	// A judge that has decided nothing can be replaced, so that a mistyped one strands no run.
	if old.Judge != e.Judge && slices.ContainsFunc(p.earlier.Runs, hasRuling) {
		changed = append(changed, "the judge")
	}
	// Until a run counts, a variable may be corrected too.
	if slices.ContainsFunc(p.earlier.Runs, (*record.Run).Counts) {
		if old.EnvKey == "" {
			// A header without digests may still have some values in its Spec.
			withValue := slices.DeleteFunc(slices.Clone(old.Spec.Env), func(entry string) bool { return !strings.Contains(entry, "=") })
			if err := spec.DigestEnv(old, withValue); err != nil {
				return err
			}
		}
		variables, unknown := spec.CompareEnv(old, e)
		for _, name := range variables {
			changed = append(changed, "--env "+name)
		}
		for _, name := range unknown {
			p.warnf("the earlier runs were made on another machine or by an older bench, so a change in --env %s would go unnoticed; make sure that it has the same value", name)
		}
	}
	if len(changed) > 0 {
		remedy := "undo that"
		if t := old.Target; t != nil && e.Target != nil && t.Commit != e.Target.Commit && !strings.HasSuffix(t.Commit, gitrepo.FolderMark) {
			remedy += " (the target was at --branch " + t.Commit + ")"
		}
		return fmt.Errorf("cannot resume %s: %s changed since it began; %s, or start anew without --resume",
			p.Dir, strings.Join(changed, " and "), remedy)
	}
	before, now := cmp.Or(old.Design.Runs, old.Design.MaxBlocks), cmp.Or(e.Design.Runs, e.Design.MaxBlocks)
	if now < before {
		return fmt.Errorf("cannot resume %s with fewer runs than the %d it was planned for: a size chosen after the results would bias them", p.Dir, before)
	}
	for _, run := range slices.Concat(p.earlier.Runs, p.earlier.Attempts) {
		measure.AddCost(e, run)
	}
	for _, problem := range p.earlier.Problems {
		if problem.Kind == replay.Damaged {
			return fmt.Errorf("cannot resume %s, which is damaged: %s", p.Dir, problem)
		}
	}
	e.ID, e.Created, e.Saved, e.Design.Looks = old.ID, old.Created, old.Saved, old.Design.Looks
	e.Design.Stops = old.Design.Stops
	if now > before && slices.ContainsFunc(p.earlier.Runs, (*record.Run).Counts) {
		e.Design.Looks = append(e.Design.Looks, before)
	}
	return nil
}

// hasRuling reports whether a judge has decided any criterion on the run.
func hasRuling(run *record.Run) bool {
	j := run.Judgement
	return j != nil && len(j.Replies) > 0 && slices.ContainsFunc(j.Checks, func(c record.CheckResult) bool { return c.Score != nil })
}

func differences(old, now *record.Experiment) []string {
	var changed []string
	before := identity(old)
	for i, part := range identity(now) {
		if part != before[i] {
			changed = append(changed, part.Name)
		}
	}
	if fmt.Sprint(old.Shard) != fmt.Sprint(now.Shard) {
		changed = append(changed, "--shard")
	}
	// A price can be added, but a finished run keeps the cost that it was given.
	for model, price := range old.Prices {
		if now.Prices[model] != price {
			return append(changed, "--price")
		}
	}
	return changed
}

// load reads a results folder's stored figures, and parses no transcript.
func load(dir string) (*replay.Recording, error) {
	recordings, err := replay.Load([]string{dir}, replay.Options{Stored: true})
	if err != nil {
		return nil, err
	}
	return recordings[0], nil
}
