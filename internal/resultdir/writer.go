package resultdir

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/bench/bench/record"
)

// The bookkeeping files of a results folder.
const (
	draftsDir      = ".drafts" // what is being written
	attributesFile = ".gitattributes"
	lockFile       = ".lock"
)

// Bookkeeping reports whether name is one of the files that a Writer makes before the header.
func Bookkeeping(name string) bool {
	return name == draftsDir || name == attributesFile || name == lockFile
}

// A Writer is a results folder that one process holds for writing. Everything
// is written beside its place, flushed, and renamed, so that a crash or a full
// disk leaves a run either whole or absent. It is safe for concurrent use.
type Writer struct {
	*Folder
	lock    *flock.Flock
	drafts  atomic.Int64
	full    atomic.Bool
	release sync.Once // of the reserve
}

// Lock opens dir for writing, and makes it if need be.
func Lock(dir string) (*Writer, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	folder, err := Open(dir)
	if err != nil {
		return nil, err
	}
	// Locking the folder itself leaves no file behind; Windows locks only files.
	w := &Writer{Folder: folder, lock: flock.New(dir, flock.SetFlag(os.O_RDONLY))}
	if runtime.GOOS == "windows" {
		w.lock = flock.New(filepath.Join(dir, lockFile))
	}
	if ok, err := w.lock.TryLock(); !ok {
		if err == nil {
			err = fmt.Errorf("%s is in use by another bench; wait for it, or choose another folder", dir)
		}
		return nil, errors.Join(err, folder.Close())
	}
	if err := w.root.RemoveAll(draftsDir); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	if err := w.root.Mkdir(draftsDir, 0o777); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot write to %s: %w", dir, err), w.Close())
	}
	w.reserve()
	return w, nil
}

// Close releases the folder.
func (w *Writer) Close() error {
	return errors.Join(w.root.RemoveAll(draftsDir), w.lock.Unlock(), w.Folder.Close())
}

// SaveExperiment writes the header.
func (w *Writer) SaveExperiment(e *record.Experiment) error {
	// Without this, git on Windows would change line ends, and so every hash.
	if err := w.WriteFile(attributesFile, []byte("* -text\n")); err != nil {
		return err
	}
	return saveSealed(w, ExperimentFile, e)
}

// SaveJudgement adds the judge's answer to a finished run.
func (w *Writer) SaveJudgement(j *record.Judgement) error {
	return saveSealed(w, RunPath(j.Run, JudgementFile), j)
}

func saveSealed[T sealable](w *Writer, name string, v *T) error {
	data, err := seal(v)
	if err != nil {
		return err
	}
	return w.WriteFile(name, data)
}

// WriteFile replaces the file at a slash path within the folder.
func (w *Writer) WriteFile(name string, data []byte) error {
	draft := w.draftName()
	return w.withRoom(func() error {
		if err := w.root.WriteFile(draft, data, 0o666); err != nil {
			return err
		}
		return w.publish(draft, name, []string{draft})
	})
}

func (w *Writer) draftName() string {
	return path.Join(draftsDir, strconv.FormatInt(w.drafts.Add(1), 10))
}

// publish flushes the named files, together so that the disk can serve them
// with one commit, and then moves draft to its place.
func (w *Writer) publish(draft, name string, flush []string) error {
	var g errgroup.Group
	for _, name := range flush {
		g.Go(func() error { return w.flush(name) })
	}
	if err := g.Wait(); err != nil {
		return err
	}
	if err := w.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if err := w.root.Rename(draft, name); err != nil {
		return err
	}
	return w.flush(path.Dir(name))
}

func (w *Writer) flush(name string) error {
	if runtime.GOOS == "windows" {
		return nil // it flushes only handles open for writing, and no folders
	}
	file, err := w.root.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
