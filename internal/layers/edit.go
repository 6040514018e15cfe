package layers

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bench/bench/internal/disk"
)

// MaxRead bounds a file that is read whole.
const MaxRead = 64 << 20

// A File is the content of a file, or the target of a link. A nil *File stands for none.
type File struct {
	Data []byte
	Mode fs.FileMode
}

// IsLink reports whether f is a link.
func (f *File) IsLink() bool { return f != nil && f.Mode&fs.ModeSymlink != 0 }

// Equal reports whether two files have the same kind and content.
func (f *File) Equal(g *File) bool {
	if f == nil || g == nil {
		return f == g
	}
	return f.IsLink() == g.IsLink() && bytes.Equal(f.Data, g.Data)
}

// Read returns the file or link at a clean slash path, or nil if there is none.
func (s Stack) Read(name string) (*File, error) {
	e, _ := s.Lstat(name)
	if e.asFile() == nil {
		return nil, nil
	}
	if e.Size() > MaxRead {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, MaxRead>>20)
	}
	r, err := e.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	return &File{data, e.Mode()}, err
}

// Names returns the sorted names that s shows at its top.
func (s Stack) Names() (names []string) {
	for _, name := range s.names() {
		if _, ok := s.child(name); ok {
			names = append(names, name)
		}
	}
	return names
}

// Write makes s show f at a clean slash path, or nothing if f is nil. Like the
// other edits it changes the top layer alone, and no command may be running.
func (s Stack) Write(name string, f *File) error {
	if f == nil {
		return s.Remove(name)
	}
	host, err := s.Clear(name)
	switch {
	case err != nil:
		return err
	case f.IsLink():
		return os.Symlink(string(f.Data), host)
	}
	return os.WriteFile(host, f.Data, f.Mode.Perm())
}

// Remove makes s show nothing at a clean slash path.
func (s Stack) Remove(name string) error {
	if _, ok := s.Lstat(name); !ok {
		return nil
	}
	host, err := s.Clear(name)
	if _, below := s.Lstat(name); err != nil || !below {
		return err
	}
	return makeWhiteout(host)
}

// Clear returns the host path at which to make a new file of the given name.
// The folders above it become real folders, in place of any file or link.
func (s Stack) Clear(name string) (host string, err error) {
	host, done := s[len(s)-1], "."
	for part := range strings.SplitSeq(path.Dir(name), "/") {
		host, done = filepath.Join(host, part), path.Join(done, part)
		if err := s.openFolder(done, host); err != nil {
			return "", err
		}
	}
	host = filepath.Join(host, path.Base(name))
	return host, disk.Remove(host)
}

// openFolder gives the top layer a folder that can be written, at host.
func (s Stack) openFolder(name, host string) error {
	if info, err := os.Lstat(host); err == nil && info.IsDir() {
		return os.Chmod(host, info.Mode().Perm()|0o700)
	}
	was, _ := s.Lstat(name)
	if err := disk.Mkdir(host); err != nil || len(was.inside) > 0 {
		return err
	}
	// If a file or a whiteout was at host, it hid any folder of that name in the lower
	// layers. The new folder would merge with those, so their contents need whiteouts.
	var errs []error
	for _, child := range s.Sub(name).Names() {
		errs = append(errs, makeWhiteout(filepath.Join(host, child)))
	}
	return errors.Join(errs...)
}
