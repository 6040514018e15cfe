// Package workflow reads a stored Spec back for --resume, whichever command made
// it. The commands that are built on an ordinary experiment are the packages below
// this one.
//
// A results folder may come from anyone, so its risky settings are used only if
// this user has run them before, or agrees to them.
package workflow

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bench/bench/internal/cache"
	"github.com/bench/bench/internal/checksum"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/record"
)

// A Resumption says how an experiment goes on.
type Resumption struct {
	// Spec holds the stored settings, overridden by the typed ones.
	Spec record.Spec
	// WorkDir is the folder to work in. The paths of Spec, and Dir, are valid there.
	WorkDir string
	Dir     string // the results folder
	Shard   *record.Shard
	// Consent is what the user has to agree to first, if anything.
	Consent string
}

// Resume reads the experiment or improvement in dir. With the command run it
// accepts what any command made, and otherwise only what the typed command made.
func Resume(dir string, typed spec.Typed) (*Resumption, error) {
	headerDir, e, err := findHeader(dir)
	if err != nil {
		if typed.Has("suite") && resultdir.Unstarted(dir) {
			// It was stopped before it wrote a header, so the typed settings are all there is.
			return &Resumption{Spec: typed.Spec, WorkDir: ".", Dir: dir}, nil
		}
		return nil, fmt.Errorf("--resume: %w", err)
	}
	inherited := typed.Inherited(e.Spec)
	inherited.Command = cmp.Or(inherited.Command, spec.Run)
	if typed.Command != spec.Run && typed.Command != inherited.Command {
		return nil, fmt.Errorf("%s was made by another command; use: bench %s --resume %[1]s", dir, inherited.Command)
	}
	if err := spec.CheckComplete(inherited, headerDir); err != nil {
		return nil, err
	}
	r := &Resumption{WorkDir: ".", Dir: headerDir, Shard: e.Shard}
	if risks := spec.Risks(inherited); len(risks) > 0 && !isOwn(headerDir, e) {
		r.Consent = fmt.Sprintf("%s was begun elsewhere, and would go on with %s", dir, strings.Join(risks, " "))
	}
	// The files that --agent-cmd names, and the prompts that a model wrote for trigger, are
	// relative to the folder where the experiment began. The Spec does not hold them as paths, so
	// the resume runs from that folder.
	from := filepath.Join(headerDir, filepath.FromSlash(e.From))
	if (inherited.AgentCmd != "" || inherited.Trigger.Source != "") && disk.Exists(from) && disk.Real(from) != disk.Real(".") {
		if r.Dir, err = filepath.Abs(headerDir); err != nil {
			return nil, err
		}
		r.WorkDir = filepath.Join(r.Dir, filepath.FromSlash(e.From))
		typed.Spec = spec.Relocate(spec.MarkPaths(typed.Spec, "."), ".", r.WorkDir)
	}
	r.Spec = typed.Over(spec.Relocate(inherited, headerDir, r.WorkDir))
	if r.Spec.Command == spec.Improve {
		r.Dir = filepath.Join(r.Dir, "..")
	}
	return r, nil
}

// findHeader returns the header that holds the settings for dir, and its folder.
// For an improvement, or any stage of one, that is the first stage's, which every
// resume brings up to date.
func findHeader(dir string) (string, *record.Experiment, error) {
	e, err := resultdir.Header(dir)
	first := filepath.Join(dir, resultdir.FirstTrainingDir)
	switch {
	case err == nil && e.Spec.Command == spec.Improve:
		first = filepath.Join(dir, "..", resultdir.FirstTrainingDir)
	case err == nil || !disk.Exists(first):
		return dir, e, err
	}
	e, err = resultdir.Header(first)
	return first, e, err
}

// MarkOwn remembers that this user has run the settings of the header e, which
// belongs in dir. A failure is ignored: without the mark, a resume only asks first.
func MarkOwn(dir string, e *record.Experiment) {
	if mark, err := markFile(fingerprint(dir, e)); err == nil {
		_ = os.WriteFile(mark, nil, 0o600)
	}
}

func isOwn(dir string, e *record.Experiment) bool {
	text := fingerprint(dir, e)
	if folder, err := resultdir.Open(dir); err == nil {
		defer folder.Close()
		text = cmp.Or(folder.Format1Fingerprint(), text)
	}
	mark, err := markFile(text)
	return err == nil && disk.Exists(mark)
}

// fingerprint describes the settings with paths relative to the working folder,
// so that it is the same after a merge, and in a copy of the project.
func fingerprint(dir string, e *record.Experiment) string {
	from := filepath.Join(dir, filepath.FromSlash(e.From))
	return fmt.Sprintf("%q", spec.CommandLine(spec.Relocate(e.Spec, dir, from)))
}

func markFile(fingerprint string) (string, error) {
	dir, err := cache.Dir("commands")
	return filepath.Join(dir, strings.TrimPrefix(checksum.Of([]byte(fingerprint)), "sha256:")), err
}
