package replay

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// An input is a suite or guidance that an experiment was made from.
type input struct {
	record.Origin
	what string // suiteInput, or a kind of guidance
	name string
}

const suiteInput = "suite"

func inputsOf(e *record.Experiment) []input {
	inputs := []input{{e.Suite.Origin, suiteInput, e.Suite.Name}}
	for _, c := range e.Conditions {
		for _, g := range c.Guidance {
			if !slices.ContainsFunc(inputs, func(in input) bool { return in.Origin == g.Origin }) {
				inputs = append(inputs, input{g.Origin, string(g.Kind), g.Name})
			}
		}
	}
	return inputs
}

// localPath returns where a local source is, for a recording in dir.
func localPath(dir, source string) string {
	path := filepath.FromSlash(source)
	if !filepath.IsAbs(path) { // a source on another Windows drive is stored as an absolute path
		path = filepath.Join(dir, path)
	}
	return path
}

// An inputState says what has become of an input since it was recorded.
type inputState int

const (
	unchanged inputState = iota
	relocated            // it is unchanged, in another place
	changed
	lost
)

// A locatedInput is an input with what has become of it.
type locatedInput struct {
	input
	state inputState
	path  string // empty unless it is local
	// notAdopted says that improve revised this guidance, and that the project still has the original.
	notAdopted bool
	real       string // path, absolute and with its links resolved
}

func (in locatedInput) isCurrent() bool { return in.state == unchanged || in.state == relocated }

// An inputFinder looks for the inputs of recordings. It hashes each path, and
// searches each project, once.
type inputFinder struct {
	hashes   map[string]string   // by kind and path; empty for what does not load
	projects map[string]*project // by root
}

func newInputFinder() *inputFinder {
	return &inputFinder{hashes: map[string]string{}, projects: map[string]*project{}}
}

// locate says what has become of each input of the recording in dir.
func (f *inputFinder) locate(dir string, e *record.Experiment) []locatedInput {
	inputs := inputsOf(e)
	located := make([]locatedInput, len(inputs))
	for i, in := range inputs {
		located[i].input = in
		if in.Local && in.Hash != "" {
			located[i].state, located[i].path = f.find(dir, in, inputs)
			located[i].real = disk.Real(located[i].path)
		}
	}
	if revised := revisionIn(e); revised != "" {
		original := &located[1] // the suite is first, and then the baseline's guidance
		original.notAdopted = original.path != "" && original.isCurrent()
		if original.state == changed && f.hash(original.input, original.path) == revised {
			original.state = unchanged
		}
	}
	return located
}

// revisionIn returns the hash of the revision that improve tested against its
// original, or "" if e is no such test.
func revisionIn(e *record.Experiment) string {
	if e.Spec.Command != spec.Improve || len(e.Conditions) != 2 || len(e.Conditions[0].Guidance) != 1 || len(e.Conditions[1].Guidance) != 1 {
		return ""
	}
	return e.Conditions[1].Guidance[0].Hash
}

// find looks for an input of the recording in dir: at its recorded path and, if
// nothing there loads, by its hash in the rest of the project. all holds all of that
// recording's inputs.
func (f *inputFinder) find(dir string, in input, all []input) (inputState, string) {
	path := localPath(dir, in.Source)
	switch hash := f.hash(in, path); {
	case hash == in.Hash:
		return unchanged, path
	case hash != "":
		return changed, path
	}
	project, found := f.projectOf(dir), ""
	for _, candidate := range project.candidates(in) {
		hash := f.hash(in, candidate)
		recorded := slices.ContainsFunc(all, func(other input) bool { return other.Hash == hash })
		switch {
		case hash == in.Hash && found == "":
			found = candidate
		case !recorded && in.what == string(record.Skill) && skill.NameAt(candidate) == in.name:
			// A skill of the same name has other content, so it was moved and edited. That
			// outranks an unchanged copy elsewhere, which may be a backup.
			if disk.Within(project.root, disk.Real(path)) {
				return changed, candidate
			}
			return lost, path // the recording came from elsewhere, so this may be another skill of that name
		}
	}
	if found != "" {
		return relocated, found
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return lost, path
	}
	return changed, path
}

func (f *inputFinder) hash(in input, path string) string {
	hash, ok := f.hashes[in.what+path]
	if !ok {
		hashOf := skill.Hash
		if in.what == suiteInput {
			hashOf = suites.Hash
		}
		hash, _ = hashOf(path) // what does not load has no hash
		f.hashes[in.what+path] = hash
	}
	return hash
}

func (f *inputFinder) projectOf(dir string) *project {
	root := projectRoot(dir)
	if f.projects[root] == nil {
		f.projects[root] = searchProject(root)
	}
	return f.projects[root]
}
