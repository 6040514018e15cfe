package site

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
)

// manifest lists the files that the last publish wrote. The next one may replace or remove
// only those, so that a user's own files are safe.
const manifest = disk.SiteManifest

// A file is a slash path within the site, and what writes it.
type file struct {
	name  string
	write func(io.Writer) error
}

// replace puts files in place of those of the last publish. It leaves all else
// in dir alone, such as .git and CNAME, and no link leads it outside. Nothing in
// dir changes until every file is written.
func replace(dir string, files []file) error {
	var names []string
	for _, f := range files {
		names = append(names, f.name)
	}
	slices.Sort(names)
	return disk.WriteFolder(dir, func(draft string) error {
		for _, f := range append([]file{listOf(names)}, files...) {
			if err := f.save(draft); err != nil {
				return fmt.Errorf("cannot write %s in %s: %w", f.name, dir, err)
			}
		}
		return makeWay(dir, names)
	}, IndexFile)
}

func listOf(names []string) file {
	return file{manifest, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, strings.Join(names, "\n"))
		return err
	}}
}

// makeWay removes the files of the last publish that are not among names.
func makeWay(dir string, names []string) error {
	root, err := os.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer root.Close()
	old, err := readManifest(root)
	if err != nil {
		return err
	}
	for _, name := range names {
		if info, err := root.Lstat(name); err == nil && !old[name] && info.Size() > 0 {
			return fmt.Errorf("%s already has %s, which bench did not write; move it, or choose another --out", dir, name)
		}
		delete(old, name)
	}
	for name := range old {
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		_ = root.Remove(path.Dir(name)) // only once it is empty
	}
	// The list of files is written before the files themselves. A publish that dies midway can
	// then be run again, since it knows which files are its own.
	return disk.Replace(root, manifest, 0o666, listOf(names).write)
}

func readManifest(root *os.Root) (map[string]bool, error) {
	data, err := root.ReadFile(manifest)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	names := map[string]bool{}
	for name := range strings.FieldsSeq(string(data)) {
		names[name] = true
	}
	return names, nil
}

func (f file) save(dir string) error {
	host := filepath.Join(dir, filepath.FromSlash(f.name))
	if err := os.MkdirAll(filepath.Dir(host), 0o777); err != nil {
		return err
	}
	out, err := os.Create(host)
	if err != nil {
		return err
	}
	return errors.Join(f.write(out), out.Close())
}
