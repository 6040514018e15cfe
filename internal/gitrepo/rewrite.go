package gitrepo

import (
	"errors"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/bench/bench/internal/layers"
)

// An Edit changes what is at one path.
type Edit struct {
	Path string
	// To returns the file's new content, given the old. nil stands for no file, in either.
	// If To itself is nil, whatever is at Path is removed, even a folder.
	To func(*layers.File) *layers.File
}

// Rewrite makes the edits, in order, in the index and in every commit of the
// repository at the top of files, if there is one. Branches, tags, stashes and
// reflogs follow, and the replaced objects are deleted. It works in the empty folder scratch.
func Rewrite(files layers.Stack, edits []Edit, scratch string) error {
	if len(files.Sub(objectsDir)) == 0 {
		return nil
	}
	staged, err := readIndex(files)
	if err != nil {
		return err
	}
	r, err := openLayered(files, scratch)
	if err != nil {
		return err
	}
	defer r.old.Close()
	w := rewriter{layered: r, edits: edits, rewritten: map[plumbing.Hash]plumbing.Hash{}}
	refs := w.refFiles()
	oldBlobs := blobsOf(staged)
	w.index(staged)
	if w.err != nil || len(refs) == 0 && slices.Equal(oldBlobs, blobsOf(staged)) {
		return w.err
	}

	needed := map[plumbing.Hash]bool{}
	for _, blob := range blobsOf(staged) {
		needed[blob] = true
	}
	r.markReachable(needed, slices.Collect(maps.Values(w.rewritten)))
	known := maps.Clone(needed)
	r.markReachable(known, slices.Concat(slices.Collect(maps.Keys(w.rewritten)), oldBlobs))
	errs := []error{r.save(needed, func(h plumbing.Hash) bool { return known[h] && !needed[h] })}
	for name, f := range refs {
		errs = append(errs, files.Write(name, f))
	}
	if e, ok := files.Lstat(indexFile); ok {
		errs = append(errs, writeIndex(files, staged, e.ModTime()))
	}
	return errors.Join(errs...)
}

type rewriter struct {
	*layered
	edits     []Edit
	rewritten map[plumbing.Hash]plumbing.Hash // what each commit or tag has become
	err       error                           // the first error; if it is set, nothing is saved
}

func (w *rewriter) keepError(err error) {
	if w.err == nil {
		w.err = err
	}
}

var hashInText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[0-9a-f]{40}\b`) })

// refFiles returns the files that name a commit that has changed, with their new
// text. Refs, reflogs and the state of a merge all name commits in the same way.
func (w *rewriter) refFiles() map[string]*layers.File {
	changed := map[string]*layers.File{}
	var visit func(dir string)
	visit = func(dir string) {
		for _, name := range w.files.Sub(dir).Names() {
			name = path.Join(dir, name)
			if slices.Contains([]string{objectsDir, indexFile, ".git/hooks", ".git/modules", ".git/lfs"}, name) {
				continue
			}
			visit(name)
			f, err := w.files.Read(name)
			w.keepError(err)
			if f == nil {
				continue
			}
			now := &layers.File{Mode: f.Mode, Data: hashInText().ReplaceAllFunc(f.Data, func(hash []byte) []byte {
				return []byte(w.rewriteCommit(plumbing.NewHash(string(hash))).String())
			})}
			if !now.Equal(f) {
				changed[name] = now
			}
		}
	}
	visit(".git")
	return changed
}

// rewriteCommit returns what a commit or tag becomes.
func (w *rewriter) rewriteCommit(hash plumbing.Hash) plumbing.Hash {
	if now, ok := w.rewritten[hash]; ok {
		return now
	}
	w.rewritten[hash] = hash
	switch o, _ := w.object(hash); o := o.(type) {
	case *object.Tag:
		if target := w.rewriteCommit(o.Target); target != o.Target {
			o.Target = target
			w.rewritten[hash] = w.add(o)
		}
	case *object.Commit:
		tree, parents := o.TreeHash, slices.Clone(o.ParentHashes)
		for _, edit := range w.edits {
			o.TreeHash = w.tree(o.TreeHash, edit.Path, edit)
		}
		for i, parent := range parents {
			o.ParentHashes[i] = w.rewriteCommit(parent)
		}
		if tree != o.TreeHash || !slices.Equal(parents, o.ParentHashes) {
			w.rewritten[hash] = w.add(o)
		}
	}
	return w.rewritten[hash]
}

var emptyTree = plumbing.NewHash("4b825dc642cb6eb9a060e54bf8d69288fbee4904")

// tree returns a tree with the edit made at the path name within it.
func (w *rewriter) tree(hash plumbing.Hash, name string, edit Edit) plumbing.Hash {
	var entries []object.TreeEntry
	o, _ := w.object(hash)
	if tree, ok := o.(*object.Tree); ok {
		entries = tree.Entries
	}
	first, rest, deeper := strings.Cut(name, "/")
	was := object.TreeEntry{Name: first}
	if i := slices.IndexFunc(entries, func(e object.TreeEntry) bool { return e.Name == first }); i >= 0 {
		was = entries[i]
		entries = slices.Delete(entries, i, i+1)
	}
	now := was
	if !deeper {
		now.Hash, now.Mode = w.file(was.Hash, was.Mode, edit)
	} else if was.Mode == filemode.Dir {
		now.Hash = w.tree(was.Hash, rest, edit)
	}
	if now == was {
		return hash
	}
	if !now.Hash.IsZero() && now.Hash != emptyTree {
		entries = append(entries, now)
	}
	slices.SortFunc(entries, func(a, b object.TreeEntry) int { return strings.Compare(sortName(a), sortName(b)) })
	return w.add(&object.Tree{Entries: entries})
}

func sortName(e object.TreeEntry) string {
	if e.Mode == filemode.Dir {
		return e.Name + "/"
	}
	return e.Name
}

// file returns what an entry becomes. A zero hash stands for none.
func (w *rewriter) file(hash plumbing.Hash, mode filemode.FileMode, edit Edit) (plumbing.Hash, filemode.FileMode) {
	if edit.To == nil {
		return plumbing.ZeroHash, filemode.Empty
	}
	var was *layers.File
	if !hash.IsZero() {
		was = w.read(hash, mode)
		if was == nil {
			return hash, mode
		}
	}
	now := edit.To(was)
	switch {
	case now.Equal(was):
		return hash, mode
	case now == nil:
		return plumbing.ZeroHash, filemode.Empty
	}
	blob := &plumbing.MemoryObject{}
	blob.SetType(plumbing.BlobObject)
	_, _ = blob.Write(now.Data) // to memory
	hash, err := w.added.SetEncodedObject(blob)
	w.keepError(err)
	mode, err = filemode.NewFromOSFileMode(now.Mode)
	w.keepError(err)
	return hash, mode
}

// read returns the content of a blob. It returns nil for any other object, and for a
// blob that is too large to read whole.
func (w *rewriter) read(hash plumbing.Hash, mode filemode.FileMode) *layers.File {
	o, _ := w.object(hash)
	blob, ok := o.(*object.Blob)
	if !ok || blob.Size > layers.MaxRead {
		return nil
	}
	r, err := blob.Reader()
	w.keepError(err)
	if err != nil {
		return nil
	}
	defer r.Close()
	data, errData := io.ReadAll(r)
	kind, errMode := mode.ToOSFileMode()
	w.keepError(errors.Join(errData, errMode))
	return &layers.File{Data: data, Mode: kind}
}

func (w *rewriter) add(o object.Object) plumbing.Hash {
	hash, err := (&pendingRepo{store: w.added}).add(o, true)
	w.keepError(err)
	return hash
}

func (w *rewriter) index(staged *index.Index) {
	for _, edit := range w.edits {
		inside := func(e *index.Entry) bool { return strings.HasPrefix(e.Name, edit.Path+"/") }
		if edit.To == nil {
			staged.Entries = slices.DeleteFunc(staged.Entries, inside)
		} else if _, err := staged.Entry(edit.Path); err != nil && !slices.ContainsFunc(staged.Entries, inside) {
			staged.Add(edit.Path)
		}
		for _, e := range staged.Entries {
			if e.Name == edit.Path {
				w.entry(e, edit)
			}
		}
		staged.Entries = slices.DeleteFunc(staged.Entries, func(e *index.Entry) bool { return e.Hash.IsZero() })
	}
}

// entry edits one staged file. If the file in the workspace has the new content too,
// the entry gets that file's size and time. Otherwise git diff-index would report it
// as changed.
func (w *rewriter) entry(e *index.Entry, edit Edit) {
	hash, mode := w.file(e.Hash, e.Mode, edit)
	if hash == e.Hash {
		return
	}
	*e = index.Entry{Name: e.Name, Stage: e.Stage, Hash: hash, Mode: mode}
	if f, _ := w.files.Read(e.Name); f != nil && plumbing.ComputeHash(plumbing.BlobObject, f.Data) == hash {
		info, _ := w.files.Lstat(e.Name)
		e.Size, e.ModifiedAt = uint32(info.Size()), info.ModTime() //nolint:gosec // it was read whole
	}
}

func blobsOf(staged *index.Index) (hashes []plumbing.Hash) {
	for _, e := range staged.Entries {
		hashes = append(hashes, e.Hash)
	}
	return hashes
}
