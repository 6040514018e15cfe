package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/bench/bench/internal/disk"
)

// The limits of a checkout. A repository of a few kilobytes can unfold into
// billions of files.
const (
	maxFiles = 500_000
	maxBytes = 8 << 30
	maxDepth = 100
)

// A sizeLimit counts the files and bytes of a checkout, and refuses too many.
type sizeLimit struct{ files, bytes int64 }

func (t *sizeLimit) add(name string, size int64) error {
	t.files, t.bytes = t.files+1, t.bytes+size
	if t.files > maxFiles || t.bytes > maxBytes || strings.Count(name, "/") > maxDepth {
		return fmt.Errorf("past the limit of %d files, %d GiB or %d nested folders; use a smaller repository", maxFiles, maxBytes>>30, maxDepth)
	}
	return nil
}

var errUnreadable = plumbing.ErrObjectNotFound

// An exporter writes commits as plain files. It never follows a link.
type exporter struct {
	root           *os.Root
	temp           string // for fetched repositories
	sizeLimit      sizeLimit
	withSubmodules bool
}

func newExporter(entry string, withSubmodules bool) (*exporter, error) {
	x := &exporter{temp: filepath.Join(entry, "fetched"), withSubmodules: withSubmodules}
	err := errors.Join(os.Mkdir(x.temp, 0o700), os.Mkdir(filepath.Join(entry, filesDir), 0o755))
	if err == nil {
		x.root, err = os.OpenRoot(filepath.Join(entry, filesDir))
	}
	return x, err
}

func (x *exporter) close() error { return errors.Join(x.root.Close(), disk.Remove(x.temp)) }

func (x *exporter) tempDir() (string, error) { return os.MkdirTemp(x.temp, "") }

// clear removes what was written.
func (x *exporter) clear() error {
	entries, err := os.ReadDir(x.root.Name())
	for _, e := range entries {
		err = errors.Join(err, x.root.RemoveAll(e.Name()))
	}
	x.sizeLimit = sizeLimit{}
	return err
}

// commit writes the folder sub of a commit, "." for all of it, into the folder to.
func (x *exporter) commit(ctx context.Context, c *object.Commit, from origin, sub, to string) error {
	top, err := c.Tree()
	if err != nil {
		return err
	}
	tree := top
	if sub != "." {
		if tree, err = top.Tree(sub); err != nil {
			return fmt.Errorf("%s has no folder %s at %.12s", from.address, sub, c.Hash)
		}
	}
	// Listing comes first, so that too large a tree is refused before any writing.
	var items []item
	if err := x.list(tree, ".", &items); err != nil {
		return fmt.Errorf("%s: %w", from.address, err)
	}
	var modules []*submodule
	for _, it := range items {
		if err := errors.Join(ctx.Err(), x.write(path.Join(to, it.path), it)); err != nil {
			return err
		}
		if it.Mode == filemode.Submodule && x.withSubmodules {
			modules = append(modules, &submodule{path: path.Join(sub, it.path), to: path.Join(to, it.path), hash: it.Hash})
		}
	}
	return x.submodules(ctx, top, from, modules)
}

type item struct {
	*object.TreeEntry
	tree *object.Tree
	path string
}

func (x *exporter) list(tree *object.Tree, dir string, items *[]item) error {
	subtrees := map[plumbing.Hash]*object.Tree{}
	for i := range tree.Entries {
		e := &tree.Entries[i]
		name := path.Join(dir, e.Name)
		if strings.Contains(e.Name, "/") || e.Name == "." || !filepath.IsLocal(e.Name) || strings.EqualFold(e.Name, ".git") {
			return fmt.Errorf("it holds the path %q, which git would refuse too", dir+"/"+e.Name)
		}
		if err := x.sizeLimit.add(name, 0); err != nil {
			return err
		}
		*items = append(*items, item{e, tree, name})
		if e.Mode != filemode.Dir {
			continue
		}
		if subtrees[e.Hash] == nil {
			subtree, err := tree.Tree(e.Name)
			if err != nil {
				return fmt.Errorf("%s: %w", name, errUnreadable)
			}
			subtrees[e.Hash] = subtree
		}
		if err := x.list(subtrees[e.Hash], name, items); err != nil {
			return err
		}
	}
	return nil
}

func (x *exporter) write(name string, it item) error {
	if it.Mode == filemode.Dir || it.Mode == filemode.Submodule {
		return x.root.MkdirAll(name, 0o755)
	}
	file, err := it.tree.TreeEntryFile(it.TreeEntry)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	x.sizeLimit.files-- // list has already counted the file, but not its size
	if err := x.sizeLimit.add(name, file.Size); err != nil {
		return err
	}
	const longestLink = 4096
	if it.Mode == filemode.Symlink && file.Size < longestLink {
		target, err := file.Contents()
		if err != nil || x.root.Symlink(target, name) == nil {
			return err
		}
		// Where links are not allowed, git too writes the target as a file.
	}
	return x.writeFile(name, file)
}

func (x *exporter) writeFile(name string, file *object.File) error {
	r, err := file.Reader()
	if err != nil {
		return err
	}
	defer r.Close()
	mode := os.FileMode(0o644)
	if file.Mode == filemode.Executable {
		mode = 0o755
	}
	w, err := x.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, r)
	return errors.Join(err, w.Close())
}
