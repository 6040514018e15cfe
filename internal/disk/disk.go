// Package disk walks, copies, replaces and removes files and folders.
//
// The folders often hold what an agent or a stranger wrote, so no link inside them is
// followed. Output is first written under a hidden name, as a draft, and then renamed,
// so that a killed program leaves no half-written file.
package disk

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Name returns the slash path from dir to path, and whether path is dir or lies
// under it, by their names alone.
func Name(dir, path string) (name string, within bool) {
	rel, err := filepath.Rel(dir, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Within reports whether path is dir or lies under it. It follows no links.
func Within(dir, path string) bool {
	_, within := Name(dir, path)
	return within
}

// Real returns path as an absolute one, with its links resolved as far as it exists.
func Real(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}

// Exists reports whether there is anything at path, or at the end of its links.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Listed reports whether path's folder has an entry of that name. Unlike Exists, it
// counts a link that leads nowhere.
func Listed(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Walk calls visit for every file, link and folder below dir, in the order of
// their names, with its slash path from dir. As with fs.WalkDir, visit may return
// fs.SkipDir. Walk stops at the first error, and follows no link but dir itself.
func Walk(dir string, visit func(name string, e fs.DirEntry) error) error {
	root := filepath.Clean(dir) + string(filepath.Separator) // with the separator, dir may be a link
	return filepath.WalkDir(root, func(path string, e fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name, _ := Name(dir, path)
		return visit(name, e)
	})
}

// Remove is os.RemoveAll that also removes folders with no write permission,
// such as those of Go's module cache.
func Remove(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}

// Size returns the bytes in the files under dir. Each entry counts as at least
// a disk block, so that a flood of empty files shows too.
func Size(dir string) int64 {
	const block = 4096
	var total int64
	_ = filepath.WalkDir(dir, func(name string, d fs.DirEntry, err error) error {
		if err != nil || name == dir {
			return nil //nolint:nilerr // what vanishes or cannot be read is not counted
		}
		if info, err := d.Info(); err == nil {
			total += max(info.Size(), block)
		}
		return nil
	})
	return total
}
