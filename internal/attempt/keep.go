package attempt

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bench/bench/internal/checksum"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/internal/workspace"
)

// keepWorkspace copies a run's workspace into the results folder, and blanks its
// secrets. A copy that fails is removed, because it may still hold secrets or have
// filled the disk.
func keepWorkspace(w *workspace.Workspace, resultsDir, runID string, scrub *secret.Scrubber) error {
	if w.Size() > maxWritten {
		return fmt.Errorf("the workspace is not kept: the run wrote more than %d GiB", maxWritten>>30)
	}
	dir := filepath.Join(resultsDir, resultdir.WorkspacesDir, runID)
	// A recording from elsewhere may have a link here. Mkdir replaces it, so that
	// nothing is written outside the results folder.
	if err := disk.Mkdir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := copyWorkspace(w, dir, scrub); err != nil {
		return errors.Join(fmt.Errorf("the workspace is not kept: %w", err), disk.Remove(dir))
	}
	return nil
}

func copyWorkspace(w *workspace.Workspace, dir string, scrub *secret.Scrubber) error {
	if err := disk.Remove(dir); err != nil {
		return err
	}
	if err := w.Keep(dir); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		return scrubFile(root, name, scrub)
	})
}

// scrubFile rewrites a file only if it holds a secret.
func scrubFile(root *os.Root, name string, scrub *secret.Scrubber) error {
	file, err := root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	before, after := checksum.New(), checksum.New()
	if err := scrub.Copy(after, io.TeeReader(file, before)); err != nil || checksum.Sum(before) == checksum.Sum(after) {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := root.Remove(name); err != nil {
		return err
	}
	clean, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	return errors.Join(scrub.Copy(clean, io.NewSectionReader(file, 0, info.Size())), clean.Close())
}
