package disk

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/clip"
)

// draftMark is in the name of every file and folder that is still being written.
const draftMark = ".bench-draft-"

// draftOf returns a new, hidden name for the draft of the file or folder base.
func draftOf(base string) string { return draftPrefix(base) + rand.Text()[:8] }

func draftPrefix(base string) string {
	const longest = 200 // bytes, which leaves room within a file's name
	return "." + clip.Start(base, longest) + draftMark
}

// IsDraft reports whether a file or folder of this name is unfinished output.
func IsDraft(name string) bool {
	return strings.HasPrefix(name, ".") && strings.Contains(name, draftMark)
}

// removeDrafts removes the drafts of base that a killed program left in dir.
func removeDrafts(dir, base string) {
	entries, _ := os.ReadDir(dir) // a draft that stays behind does no harm
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), draftPrefix(base)) {
			_ = discard(filepath.Join(dir, e.Name()), base)
		}
	}
}

// Discard removes a file or folder. It renames it first, so that if the program is
// killed meanwhile, no half-removed folder stays under the old name.
func Discard(path string) error { return discard(path, filepath.Base(path)) }

func discard(path, base string) error {
	gone := filepath.Join(filepath.Dir(path), draftOf(base))
	if err := os.Rename(path, gone); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return Remove(gone)
}

// WriteFolder has fill write into a draft folder, and then moves the result to dir. If
// fill fails, dir stays as it was.
//
// If dir is new, it appears in one rename. If it exists, it may be a mount point or
// hold other files, so the files are moved into it one by one. The slash paths in last
// are moved after all the others.
func WriteFolder(dir string, fill func(draft string) error, last ...string) (err error) {
	dir = Real(dir)
	parent, base, existed := filepath.Dir(dir), filepath.Base(dir), Exists(dir)
	if existed {
		parent = dir
	}
	removeDrafts(parent, base)
	draft := filepath.Join(parent, draftOf(base))
	if err := os.MkdirAll(draft, 0o777); err != nil {
		return &fs.PathError{Op: "cannot write", Path: dir, Err: errors.Unwrap(err)}
	}
	defer func() { err = errors.Join(err, Remove(draft)) }()
	if err := fill(draft); err != nil {
		return err
	}
	if !existed {
		return os.Rename(draft, dir)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := moveIn(root, filepath.Base(draft), ".", last); err != nil {
		return err
	}
	for _, name := range last {
		if err := root.Rename(path.Join(filepath.Base(draft), name), name); err != nil {
			return err
		}
	}
	return nil
}

// moveIn moves the contents of draft/dir to dir, all within root, and merges folders
// that are in both. It leaves the slash paths in except where they are.
func moveIn(root *os.Root, draft, dir string, except []string) error {
	entries, err := fs.ReadDir(root.FS(), path.Join(draft, dir))
	if err != nil {
		return err
	}
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		_, statErr := root.Lstat(name)
		switch {
		case slices.Contains(except, name):
		case e.IsDir() && statErr == nil:
			err = moveIn(root, draft, name, except)
		default:
			err = root.Rename(path.Join(draft, name), name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
