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

// removeDrafts removes from dir what killed commands left of their drafts of base.
func removeDrafts(dir, base string) {
	entries, _ := os.ReadDir(dir) // what cannot be removed is only litter
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), draftPrefix(base)) {
			_ = discard(filepath.Join(dir, e.Name()), base)
		}
	}
}

// Discard removes a file or folder, of which no part stays under its name if the
// program is killed meanwhile.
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

// WriteFolder gives the folder dir all that fill writes into the folder draft,
// or leaves it as it was. A new folder appears in one step. One that exists may
// be a mount point or hold other files, so the finished files are moved into it
// instead; those with the slash paths in last are moved last.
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

// moveIn moves the contents of a folder in draft, but for except, to the same place in root.
func moveIn(root *os.Root, draft, dir string, except []string) error {
	entries, err := fs.ReadDir(root.FS(), path.Join(draft, dir))
	if err != nil {
		return err
	}
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		_, absent := root.Lstat(name)
		switch {
		case slices.Contains(except, name):
		case e.IsDir() && absent == nil:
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
