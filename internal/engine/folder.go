package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/schedule"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// used reports whether dir holds anything, apart from the bookkeeping files that
// are left when bench is killed before its first run.
func used(dir string) (bool, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("cannot use %s for the results: %w", dir, err)
	}
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !resultdir.Bookkeeping(e.Name()) }), nil
}

// checkFolder refuses, before any build, to write over earlier results.
func checkFolder(cfg Config, shard *record.Shard) error {
	if cfg.Dir == "" {
		return nil
	}
	taken, err := used(cfg.Dir)
	if err != nil || !taken || cfg.Resume || shard != nil {
		return err
	}
	return errTaken(cfg.Dir)
}

func errTaken(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, resultdir.ExperimentFile)); err != nil {
		return fmt.Errorf("%s already exists and is not empty; choose another --out", dir)
	}
	return fmt.Errorf("%s already holds results; choose another --out, or continue them with --resume %s", dir, shell.Quote(dir))
}

// chooseFolder names the results folder, and loads its runs if the experiment is being resumed.
func (p *Plan) chooseFolder() error {
	p.Dir = cmp.Or(p.cfg.Dir, p.defaultDir())
	if err := p.relateToFolder(); err != nil {
		return err
	}
	if taken, err := used(p.Dir); !taken || !p.cfg.Resume && p.shard == nil {
		return err
	}
	return p.resume()
}

// defaultDir returns a free name under results/. A shard gets the same name each time,
// so that it resumes if a cluster starts it again.
func (p *Plan) defaultDir() string {
	name := filepath.Join(resultdir.DefaultParent, schedule.Slug(p.suite.Name))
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
	if p.cfg.Dir != "" || p.shard != nil || os.MkdirAll(resultdir.DefaultParent, 0o777) != nil {
		return
	}
	planned := p.Dir
	for errors.Is(os.Mkdir(p.Dir, 0o777), fs.ErrExist) {
		p.Dir = p.defaultDir()
	}
	if p.Dir != planned {
		p.cfg.Logf("Another bench has taken %s, so the results go to %s.", planned, p.Dir)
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
		if e.Suite.Local || p.cfg.Repo != "" {
			paths = append(paths, &e.Target.Repo)
		} else {
			e.Target.Repo = e.Suite.Source // part of a built-in suite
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

// load reads a results folder's stored figures, and parses no transcript.
func load(dir string) (*replay.Recording, error) {
	recordings, err := replay.Load([]string{dir}, replay.Options{Stored: true})
	if err != nil {
		return nil, err
	}
	return recordings[0], nil
}
