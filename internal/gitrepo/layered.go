package gitrepo

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/layers"
)

// A layered repository is the one at the top of a workspace. Sandboxed commands could
// write there, so go-git must not open it: it would follow their links and settings
// out of the workspace. It reads a view instead, which is a temporary repository with
// a copy of the object files and nothing else.
type layered struct {
	files   layers.Stack
	scratch string
	objects []string // the paths of the files in the view
	old     *filesystem.Storage
	added   *memory.Storage
}

const (
	objectsDir = ".git/objects"
	indexFile  = ".git/index"
)

// openLayered makes the view in the empty folder scratch.
func openLayered(files layers.Stack, scratch string) (*layered, error) {
	view := filepath.Join(scratch, "view")
	r := &layered{files: files, scratch: scratch, old: openStore(view), added: memory.NewStorage()}
	var errs []error
	layers.Compare(nil, files.Sub(objectsDir), func(d layers.Difference) {
		if !d.After.Mode().IsRegular() || strings.HasPrefix(d.Name, "info/") {
			return
		}
		name := path.Join(objectsDir, d.Name)
		r.objects = append(r.objects, name)
		to := filepath.Join(view, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(to), 0o755))
		if os.Link(d.After.Host, to) != nil {
			errs = append(errs, disk.CopyEntry(to, d.After.Host, 0))
		}
	})
	return r, errors.Join(errs...)
}

func (r *layered) object(hash plumbing.Hash) (object.Object, error) {
	if o, err := object.GetObject(r.added, hash); err == nil {
		return o, nil
	}
	return object.GetObject(r.old, hash)
}

// markReachable adds to seen all that the roots lead to. It passes over an object that
// is not there, such as the parent of a shallow clone.
func (r *layered) markReachable(seen map[plumbing.Hash]bool, roots []plumbing.Hash) {
	for todo := slices.Clone(roots); len(todo) > 0; {
		hash := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if seen[hash] {
			continue
		}
		seen[hash] = true
		switch o, _ := r.object(hash); o := o.(type) {
		case *object.Tag:
			todo = append(todo, o.Target)
		case *object.Commit:
			todo = append(append(todo, o.TreeHash), o.ParentHashes...)
		case *object.Tree:
			for _, e := range o.Entries {
				if e.Mode == filemode.Dir {
					todo = append(todo, e.Hash)
				} else {
					seen[e.Hash] = true
				}
			}
		}
	}
}

// save stores the added objects that are needed, and deletes the old ones that are unwanted.
func (r *layered) save(needed map[plumbing.Hash]bool, unwanted func(plumbing.Hash) bool) error {
	out := filepath.Join(r.scratch, "out")
	packs := filepath.Join(out, objectsDir, "pack")
	fresh := slices.DeleteFunc(slices.Collect(maps.Keys(r.added.Objects)), func(h plumbing.Hash) bool { return !needed[h] })
	if err := errors.Join(os.MkdirAll(packs, 0o755), writePack(openStore(out), r.added, fresh)); err != nil {
		return err
	}
	gone := []string{objectsDir + "/info/commit-graph", objectsDir + "/info/packs"} // these index objects that are about to be deleted
	for _, name := range r.objects {
		if loose := path.Base(path.Dir(name)) + path.Base(name); plumbing.IsHash(loose) && unwanted(plumbing.NewHash(loose)) {
			gone = append(gone, name)
		}
		if pack, ok := strings.CutSuffix(name, ".idx"); ok {
			filtered, err := filterPack(packs, filepath.Join(r.scratch, "view", pack), unwanted)
			if err != nil {
				return err
			} else if filtered {
				gone = append(gone, name, pack+".pack", pack+".rev", pack+".bitmap")
			}
		}
	}
	for _, name := range gone {
		if err := r.files.Remove(name); err != nil {
			return err
		}
	}
	for _, name := range (layers.Stack{packs}).Names() {
		host, err := r.files.Clear(path.Join(objectsDir, "pack", name))
		if err == nil {
			err = os.Rename(filepath.Join(packs, name), host)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readIndex returns no entries where nothing was ever staged.
func readIndex(files layers.Stack) (*index.Index, error) {
	staged := &index.Index{Version: 2}
	f, err := files.Read(indexFile)
	if f == nil || err != nil {
		return staged, err
	}
	return staged, index.NewDecoder(bytes.NewReader(f.Data)).Decode(staged)
}

// writeIndex writes the index with written as its modification time. git compares that
// time with each entry's to decide which files it must read again.
func writeIndex(files layers.Stack, staged *index.Index, written time.Time) error {
	var data bytes.Buffer
	if err := index.NewEncoder(&data).Encode(staged); err != nil {
		return err
	}
	host, err := files.Clear(indexFile)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(host, data.Bytes(), 0o644), os.Chtimes(host, time.Time{}, written))
}
