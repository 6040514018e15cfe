package gitrepo

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	objects "github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/bench/bench/internal/disk"
)

// gitConfig has git judge a file by its size and time alone, which copies and
// overlays keep. Otherwise the first git status would read every file.
const gitConfig = `[core]
	repositoryformatversion = 0
	filemode = true
	bare = false
	trustctime = false
	checkStat = minimal
`

const branch = "refs/heads/main"

// InitFrom makes dir a repository with one commit of all its files. The same
// files give the same commit.
func InitFrom(dir string) error { return InitOver(dir, "") }

// InitOver is InitFrom for a folder that will be a layer on top of base, a repository
// that InitFrom made. The commit holds the files of both, and dir/.git gets only the
// objects that are new.
func InitOver(dir, base string) error {
	d := newPendingRepo(nil)
	if base != "" {
		old, err := openStore(base).Index()
		if err != nil {
			return err
		}
		d = newPendingRepo(old.Entries)
	}
	d.touched[""] = true
	if err := d.addFolder(dir); err != nil {
		return err
	}
	entries := d.entries()
	commit, err := d.commit(entries)
	if err != nil {
		return err
	}
	return d.save(dir, commit, entries)
}

func openStore(dir string) *filesystem.Storage {
	return filesystem.NewStorage(osfs.New(filepath.Join(dir, ".git")), objects.NewObjectLRU(objects.MiByte))
}

// A pendingRepo is a repository that is not yet written.
type pendingRepo struct {
	store *memory.Storage
	files map[string]*index.Entry
	// touched holds the folders whose files changed, each with a final slash. Only their
	// trees need to be stored; the base repository has the others.
	touched map[string]bool
}

func newPendingRepo(entries []*index.Entry) *pendingRepo {
	d := &pendingRepo{store: memory.NewStorage(), files: map[string]*index.Entry{}, touched: map[string]bool{}}
	for _, e := range entries {
		d.files[e.Name] = e
	}
	return d
}

func (d *pendingRepo) entries() []*index.Entry {
	return slices.SortedFunc(maps.Values(d.files), func(a, b *index.Entry) int { return strings.Compare(a.Name, b.Name) })
}

func (d *pendingRepo) addFolder(dir string) error {
	folders := map[string]bool{}
	for name := range d.files {
		for name = path.Dir(name); name != "." && !folders[name]; name = path.Dir(name) {
			folders[name] = true
		}
	}
	return disk.Walk(dir, func(name string, e fs.DirEntry) error {
		switch {
		case e.IsDir() && e.Name() == ".git":
			return fs.SkipDir
		case e.IsDir() || e.Name() == ".git":
			delete(d.files, name)
			d.touched[name+"/"] = true
			return nil
		case folders[name]:
			maps.DeleteFunc(d.files, func(old string, _ *index.Entry) bool { return strings.HasPrefix(old, name+"/") })
		}
		return d.addFile(name, filepath.Join(dir, name))
	})
}

func (d *pendingRepo) addFile(name, host string) error {
	blob, err := newFileBlob(host)
	if err != nil {
		return err
	}
	if err := blob.sum(); err != nil {
		return err
	}
	d.files[name] = &index.Entry{Name: name, Hash: blob.hash, Mode: blob.mode, Size: uint32(blob.size), ModifiedAt: blob.time} //nolint:gosec // git keeps the low 32 bits
	_, err = d.store.SetEncodedObject(blob)
	return err
}

func (d *pendingRepo) commit(entries []*index.Entry) (plumbing.Hash, error) {
	tree, err := d.tree("", entries)
	if err != nil {
		return tree, err
	}
	author := object.Signature{Name: "dev", Email: "dev@example.com", When: time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)}
	return d.add(&object.Commit{Author: author, Committer: author, Message: "Initial commit\n", TreeHash: tree}, true)
}

// tree adds the tree of the entries, which are sorted and all start with prefix.
func (d *pendingRepo) tree(prefix string, entries []*index.Entry) (plumbing.Hash, error) {
	var tree object.Tree
	for len(entries) > 0 {
		name, _, isFolder := strings.Cut(entries[0].Name[len(prefix):], "/")
		item, n := object.TreeEntry{Name: name, Mode: entries[0].Mode, Hash: entries[0].Hash}, 1
		if isFolder {
			inner := prefix + name + "/"
			for n < len(entries) && strings.HasPrefix(entries[n].Name, inner) {
				n++
			}
			hash, err := d.tree(inner, entries[:n])
			if err != nil {
				return hash, err
			}
			item.Mode, item.Hash = filemode.Dir, hash
		}
		tree.Entries, entries = append(tree.Entries, item), entries[n:]
	}
	return d.add(&tree, d.touched[prefix])
}

// add returns the hash of o. If store is set, it also keeps o, to be written to the
// pack.
func (d *pendingRepo) add(o object.Object, store bool) (plumbing.Hash, error) {
	encoded := d.store.NewEncodedObject()
	if err := o.Encode(encoded); err != nil || !store {
		return encoded.Hash(), err
	}
	return d.store.SetEncodedObject(encoded)
}

func (d *pendingRepo) save(dir string, commit plumbing.Hash, entries []*index.Entry) error {
	if err := os.MkdirAll(filepath.Join(dir, ".git", "refs", "heads"), 0o755); err != nil {
		return err
	}
	for name, text := range map[string]string{"HEAD": "ref: " + branch + "\n", "config": gitConfig, branch: commit.String() + "\n"} {
		if err := os.WriteFile(filepath.Join(dir, ".git", name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	store := openStore(dir)
	return errors.Join(writePack(store, d.store, slices.Collect(maps.Keys(d.store.Objects))), store.SetIndex(&index.Index{Version: 2, Entries: entries}))
}
