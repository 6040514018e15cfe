package filetree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// The limits on one listing.
const (
	maxFiles = 50_000
	maxBytes = 1 << 30
	maxDepth = 64
)

// A File is a regular file, perhaps reached through links.
type File struct {
	Name string // the slash path by which it was reached, from the start of the listing
	Real string // its slash path in the tree, free of links
	Mode fs.FileMode
	Size int64
}

// List returns the files at or below a host path in t, in a fixed order. It
// leaves out toolFiles, and each file or folder whose path in the tree skip accepts.
func (t Tree) List(host string, skip func(name string) bool) ([]File, error) {
	l := lister{tree: t, skip: skip}
	err := l.add(host, ".", nil)
	return l.files, err
}

// toolFiles are left in a folder by tools. They differ between checkouts, so they must
// not change a hash.
var toolFiles = []string{".git", ".gitkeep", ".DS_Store", "Thumbs.db", "__pycache__", ".pytest_cache", ".venv"}

type lister struct {
	tree    Tree
	skip    func(string) bool
	files   []File
	visited int
	bytes   int64
}

// skips reports whether a path is left out of the listing. A .env always is, since it
// holds keys. The caller's skip is asked about it first, so that the caller can tell
// the user that it was left out.
func (l *lister) skips(name string) bool {
	base := path.Base(name)
	return slices.Contains(toolFiles, base) || l.skip(name) || base == ".env"
}

// add lists the host path under the given name. parents holds the host folders that
// are being listed above it, by which a loop of links is found.
func (l *lister) add(host, name string, parents []string) error {
	inTree, _ := l.tree.Name(host)
	if len(parents) > 0 && l.skips(inTree) {
		return nil
	}
	info, err := os.Lstat(host)
	if err != nil {
		return err
	}
	l.visited++
	if l.visited > maxFiles || l.bytes+info.Size() > maxBytes || len(parents) > maxDepth {
		return fmt.Errorf("%s holds more than the limit of %d files, %d MiB or %d levels of folders",
			l.tree.Dir, maxFiles, maxBytes>>20, maxDepth)
	}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		return l.follow(inTree, name, parents)
	case info.IsDir():
		return l.descend(host, name, parents)
	case info.Mode().IsRegular():
		l.bytes += info.Size()
		l.files = append(l.files, File{name, inTree, info.Mode(), info.Size()})
	}
	return nil
}

func (l *lister) follow(link, name string, parents []string) error {
	target, err := l.tree.Resolve(l.tree.Dir, link)
	if errors.Is(err, fs.ErrNotExist) || slices.Contains(parents, target) {
		return nil // it leads nowhere, or back up
	} else if err != nil {
		return err
	}
	// A link into a folder that is left out does not bring its files back.
	for above, _ := l.tree.Name(target); above != "."; above = path.Dir(above) {
		if l.skips(above) {
			return nil
		}
	}
	return l.add(target, name, parents)
}

func (l *lister) descend(host, name string, parents []string) error {
	entries, err := os.ReadDir(host)
	if err != nil {
		return err
	}
	parents = append(parents, host)
	for _, entry := range entries {
		if err := l.add(filepath.Join(host, entry.Name()), path.Join(name, entry.Name()), parents); err != nil {
			return err
		}
	}
	return nil
}
