// Package resultdir reads and writes a results folder. Each record is sealed with
// a hash and appears whole or not at all, so that an edit or a kill is never
// taken for a result.
package resultdir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/record"
)

// The names in a results folder.
const (
	ExperimentFile = disk.ResultsHeader
	RunsDir        = disk.ResultsRuns
	AttemptsDir    = "attempts"   // failed attempts, laid out like runs
	WorkspacesDir  = "workspaces" // the copies that --keep-workspace makes

	RunFile        = "run.json"
	PromptFile     = "prompt.txt"
	TranscriptFile = "transcript.jsonl"
	StderrFile     = "stderr.txt"
	ChangesFile    = "changes.diff"
	JudgementFile  = "judgement.json"

	// A folder of bench improve has the first two, and any result in the third.
	FirstTrainingDir = "training-0" // a resume reads the Spec in its header
	RevisionsDir     = "revisions"
	HeldOutDir       = "held-out"
	// It has these once the search has a winner, the last only if that is accepted.
	SearchFile  = "search.json"
	DiffFile    = "skill.diff"
	ImprovedDir = "improved"
)

// DefaultParent is the folder in which results folders are made unless --out is given.
const DefaultParent = "results"

// maxSealed bounds a sealed file; the header of 100,000 runs has about 6 MB.
const maxSealed = 256 << 20

// A Folder is a results folder, open for reading. No link or ".." in it leads
// outside.
type Folder struct {
	Dir  string
	root *os.Root
}

// Open opens the results folder dir.
func Open(dir string) (*Folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Folder{Dir: dir, root: root}, nil
}

// Close releases the folder.
func (f *Folder) Close() error { return f.root.Close() }

// RunPath is the slash path of one of a run's files within its folder.
func RunPath(id, name string) string { return path.Join(RunsDir, id, name) }

// Experiment reads the header, in the current format. With ErrEdited it still returns what it could
// read, as do Run and Judgement.
func (f *Folder) Experiment() (*record.Experiment, error) {
	e, err := readSealed[record.Experiment](f, ExperimentFile)
	if e != nil && e.Format > record.Format {
		return nil, fmt.Errorf("%s: format %d is written by a newer bench; upgrade bench to open it", f.Dir, e.Format)
	}
	if e != nil && e.Format == 1 {
		f.migrateFormat1(e)
	}
	return e, err
}

// Run reads a finished run, without its judgement.
func (f *Folder) Run(id string) (*record.Run, error) {
	return readSealed[record.Run](f, RunPath(id, RunFile))
}

// Attempt reads a failed attempt.
func (f *Folder) Attempt(name string) (*record.Run, error) {
	return readSealed[record.Run](f, path.Join(AttemptsDir, name, RunFile))
}

// Judgement reads the judge's answer on a run; fs.ErrNotExist if it has none.
func (f *Folder) Judgement(id string) (*record.Judgement, error) {
	return readSealed[record.Judgement](f, RunPath(id, JudgementFile))
}

// List returns the sorted names of the folders in RunsDir or AttemptsDir.
func (f *Folder) List(dir string) ([]string, error) {
	entries, err := fs.ReadDir(f.root.FS(), dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", f.Dir, err)
	}
	var names []string
	for _, e := range entries {
		if e.IsDir() {
			names = append(names, e.Name())
		}
	}
	return names, nil
}

// File opens the file at a slash path within the folder. It refuses one that is not
// regular, since reading a pipe would block.
func (f *Folder) File(name string) (*os.File, error) {
	file, err := f.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(errors.New("not a regular file"), err, file.Close())
	}
	return file, nil
}

// Sub opens the folder at a slash path within f. No link leads out of that one either.
func (f *Folder) Sub(name string) (*Folder, error) {
	root, err := f.root.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	return &Folder{Dir: filepath.Join(f.Dir, name), root: root}, nil
}

func readSealed[T sealable](f *Folder, name string) (*T, error) {
	fail := func(err error) error { return fmt.Errorf("%s: %w", filepath.Join(f.Dir, name), err) }
	file, err := f.File(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fail(fs.ErrNotExist)
	} else if err != nil {
		return nil, fail(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSealed))
	if err != nil {
		return nil, fail(err)
	}
	v := new(T)
	if json.Unmarshal(data, v) != nil {
		// What did decode is returned: a newer format is known by its number.
		return v, fail(ErrEdited)
	}
	if err := checkSeal(data); err != nil {
		return v, fail(err)
	}
	return v, nil
}
