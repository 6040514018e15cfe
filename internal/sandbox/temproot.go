package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/bench/bench/internal/disk"
)

const (
	scratchPrefix = "bench-scratch-"
	ownerFile     = "owner" // locked for as long as the folder is in use
	readyMarker   = "0"     // a folder that is made once ownerFile is locked
	// maxDiscards bounds the folders that wait to be removed, and so the disk.
	maxDiscards = 8
)

// A tempRoot is the temporary folder that holds one sandbox's boxes. It is not under
// the home, since agents look for rules files in every parent folder and would find
// the user's own.
type tempRoot struct {
	dir      string
	owner    *flock.Flock
	made     atomic.Int64
	slots    chan struct{}
	removals sync.WaitGroup
}

func openTempRoot() (*tempRoot, error) {
	parent := disk.Real(os.TempDir())
	dir, err := os.MkdirTemp(parent, scratchPrefix)
	if err != nil {
		return nil, err
	}
	t := &tempRoot{dir: dir, owner: flock.New(filepath.Join(dir, ownerFile)), slots: make(chan struct{}, maxDiscards)}
	if err := t.owner.Lock(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	// removeAbandoned skips a folder without this marker. Otherwise another process could
	// take the lock first, and remove a folder that was just made.
	if err := os.Mkdir(filepath.Join(dir, readyMarker), 0o700); err != nil {
		return nil, errors.Join(err, t.close())
	}
	t.removals.Go(func() { removeAbandoned(parent) })
	return t, nil
}

// removeAbandoned removes the folders of sandboxes whose process was killed.
func removeAbandoned(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, e := range entries {
		dir := filepath.Join(parent, e.Name())
		if ok, _ := filepath.Match(scratchPrefix+"*", e.Name()); !ok || !e.IsDir() || !ours(e) || !disk.Exists(filepath.Join(dir, readyMarker)) {
			continue
		}
		owner := flock.New(filepath.Join(dir, ownerFile), flock.SetFlag(os.O_RDONLY))
		if ok, _ := owner.TryLock(); ok {
			_ = removeTempRoot(dir, owner) // the next sandbox to open tries again
		}
	}
}

// removeTempRoot removes the boxes first, and the marker and lock file last. If it is
// cut short, removeAbandoned still recognises the folder, and finishes the job.
func removeTempRoot(dir string, owner *flock.Flock) error {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if e.Name() != readyMarker && e.Name() != ownerFile {
			err = errors.Join(err, disk.Remove(filepath.Join(dir, e.Name())))
		}
	}
	if err = errors.Join(err, owner.Close()); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

func (t *tempRoot) id() string { return filepath.Base(t.dir) }

func (t *tempRoot) newDir() (string, error) {
	dir := filepath.Join(t.dir, strconv.FormatInt(t.made.Add(1), 10))
	return dir, os.Mkdir(dir, 0o700)
}

// discard removes dir in the background.
func (t *tempRoot) discard(dir string) {
	t.slots <- struct{}{}
	t.removals.Go(func() {
		_ = disk.Remove(dir) // close tries again, and reports
		<-t.slots
	})
}

func (t *tempRoot) close() error {
	t.removals.Wait()
	return removeTempRoot(t.dir, t.owner)
}
