// Package filetree lists and hashes the files of a skill or a suite. They come
// from other people, so no link or ".." may lead out of their folder.
package filetree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bench/bench/internal/disk"
)

// A Tree is a folder that no path leads out of.
type Tree struct {
	Dir string // absolute, with no links in it
}

// Open returns the tree at dir.
func Open(dir string) (Tree, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return Tree{dir}, err
}

// Name returns the slash path within t of a host path, and whether it lies in t.
// It follows no links.
func (t Tree) Name(host string) (string, bool) { return disk.Name(t.Dir, host) }

// Resolve returns the host path, free of links, that a user means by name
// within the host folder base. The error is fs.ErrNotExist if nothing is there.
func (t Tree) Resolve(base, name string) (string, error) {
	host := filepath.FromSlash(Slash(name))
	if !filepath.IsAbs(host) {
		host = filepath.Join(base, host)
	}
	if _, ok := t.Name(host); !ok {
		return "", fmt.Errorf("%s lies outside %s; copy it into that folder", name, t.Dir)
	}
	target, err := filepath.EvalSymlinks(host)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s: %w in %s", name, fs.ErrNotExist, base)
	} else if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if _, ok := t.Name(target); !ok {
		return "", fmt.Errorf("%s is a link that leads outside %s; put a copy in its place", name, t.Dir)
	}
	return target, nil
}

// Open opens a listed file.
func (t Tree) Open(f File) (*os.File, error) { return os.OpenInRoot(t.Dir, f.Real) }

// Slash turns a path as typed on any system into a slash path.
func Slash(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// InNodeModules reports whether a slash path lies in a folder of installed npm packages.
func InNodeModules(name string) bool { return strings.Contains("/"+name, "/node_modules/") }
