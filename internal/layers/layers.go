// Package layers reads and edits a stack of folders as if they were merged by an
// overlay mount, without mounting anything. That lets bench see a workspace after the
// sandbox, and with it the mount, is gone. No link is followed out of the stack.
package layers

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Stack is host folders, each over the one before. A plain folder is a stack of one.
type Stack []string

// An Entry is what a stack shows under one name.
type Entry struct {
	fs.FileInfo        // a link is not followed
	Host        string // in the topmost layer that has it
	inside      Stack  // for a folder: the folders that are merged into it
}

// ErrOutside reports a path that leaves the stack, by a link or by "..".
var ErrOutside = errors.New("leads outside the workspace")

// child returns the entry of the given name at the top of s.
func (s Stack) child(name string) (e Entry, ok bool) {
	for _, layer := range slices.Backward(s) {
		host := filepath.Join(layer, name)
		info, err := os.Lstat(host)
		if err != nil {
			continue
		}
		if isWhiteout(info) || ok && !info.IsDir() {
			break
		}
		if !ok {
			e, ok = Entry{FileInfo: info, Host: host}, true
		}
		if !info.IsDir() {
			break
		}
		e.inside = slices.Insert(e.inside, 0, host)
		if isOpaque(host) {
			break
		}
	}
	return e, ok
}

// names returns the sorted names in any layer of s, deleted ones included.
func (s Stack) names() []string {
	var names []string
	for _, layer := range s {
		if dir, err := os.Open(layer); err == nil {
			more, _ := dir.Readdirnames(-1) // what cannot be read is not there
			names = append(names, more...)
			_ = dir.Close()
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isWhiteout recognises how an overlay marks a deleted file.
func isWhiteout(info fs.FileInfo) bool { return info.Mode()&fs.ModeCharDevice != 0 }

// Lstat returns the entry at a clean slash path, following no links.
func (s Stack) Lstat(name string) (e Entry, ok bool) {
	for part := range strings.SplitSeq(name, "/") {
		e, ok = s.child(part)
		if !ok {
			break
		}
		s = e.inside
	}
	return e, ok
}

// Resolve returns a slash path with its links followed, as far as it exists. at is the
// path at which sandboxed commands see the stack, such as /work. An absolute path or
// link must lie under it.
func (s Stack) Resolve(name, at string) (string, error) {
	const maxLinks = 40
	done, todo := ".", filepath.ToSlash(name)
	for links := 0; todo != ""; {
		if path.IsAbs(todo) || filepath.IsAbs(todo) {
			rest, ok := strings.CutPrefix(todo+"/", filepath.ToSlash(at)+"/")
			if !ok {
				return "", fmt.Errorf("%s %w", name, ErrOutside)
			}
			done, todo = ".", rest
		}
		part, rest, _ := strings.Cut(todo, "/")
		next := path.Join(done, part)
		todo = strings.TrimLeft(rest, "/")
		if !filepath.IsLocal(next) {
			return "", fmt.Errorf("%s %w", name, ErrOutside)
		}
		e, ok := s.Lstat(next)
		if !ok || e.Mode()&fs.ModeSymlink == 0 {
			done = next
			continue
		}
		target, err := os.Readlink(e.Host)
		if err != nil {
			return "", err
		}
		links++
		if links > maxLinks {
			return "", fmt.Errorf("%s: too many links", name)
		}
		todo = filepath.ToSlash(target) + "/" + todo
	}
	return done, nil
}

// Stat returns the entry at a path, following links as Resolve does.
func (s Stack) Stat(name, at string) (Entry, error) {
	resolved, err := s.Resolve(name, at)
	if err != nil {
		return Entry{}, err
	}
	e, ok := s.Lstat(resolved)
	if !ok {
		return e, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return e, nil
}

// Sub returns the folder at a clean slash path, as a stack.
func (s Stack) Sub(name string) Stack {
	e, _ := s.Lstat(name)
	return e.inside
}
