package gitrepo

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bench/bench/internal/cache"
	"github.com/bench/bench/internal/checksum"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/secret"
)

// FolderMark is appended to the hash that a plain folder has in place of a commit. It
// is a suffix so that the hash can be shortened just as a commit's is.
const FolderMark = "-files"

// folder checks out a plain folder: it copies to the cache the files that a commit of
// dir would hold.
func (r Request) folder(ctx context.Context, dir string) (string, error) {
	if home, err := os.UserHomeDir(); err == nil && disk.Within(dir, disk.Real(home)) && !disk.Within(disk.Real(os.TempDir()), dir) {
		return "", fmt.Errorf("%s holds your whole home folder, which the agent would see; give the project's own folder", dir)
	}
	l, err := list(ctx, dir, checksum.New())
	if err != nil {
		return "", err
	}
	sum := hex.EncodeToString(l.sum.Sum(nil)) + FolderMark
	return r.cached(ctx, "folder "+sum, func(x *exporter) (string, error) {
		return sum, disk.Copy(x.root.Name(), dir, disk.CopyOptions{Skip: func(name string, _ fs.DirEntry) bool { return !l.kept[name] }})
	})
}

// LeftOut returns the outermost slash paths that Checkout leaves out of a plain
// folder because git ignores them, or because they hold the values of variables.
func LeftOut(ctx context.Context, dir string) ([]string, error) {
	l, err := list(ctx, dir, nil)
	return l.private, err
}

// A lister picks and hashes the files of a plain folder.
type lister struct {
	root      string
	work      *Worktree
	own       []string        // bench's own folders, which may lie inside
	kept      map[string]bool // the files to copy, and the folders above them
	private   []string        // what LeftOut returns
	sum       hash.Hash       // nil if no file is to be read
	sizeLimit sizeLimit
}

func list(ctx context.Context, dir string, sum hash.Hash) (*lister, error) {
	l := &lister{root: dir, work: NewWorktree(dir), kept: map[string]bool{}, sum: sum}
	cacheDir, err := cache.Dir("")
	if err != nil {
		return l, err
	}
	l.own = []string{disk.Real(cacheDir), disk.Real(os.TempDir())}
	err = disk.Walk(dir, func(name string, e fs.DirEntry) error { return cmp.Or(ctx.Err(), l.visit(name, e)) })
	if err != nil {
		return l, fmt.Errorf("%s: %w", dir, err)
	}
	return l, nil
}

func (l *lister) visit(name string, e fs.DirEntry) error {
	host := filepath.Join(l.root, name)
	switch {
	case e.Name() == ".git" || e.IsDir() && (slices.Contains(l.own, host) || disk.IsResults(host)):
	case l.work.Ignores(name, e.IsDir()) || !e.IsDir() && secret.IsEnvFile(e.Name()) && !l.work.Tracks(name):
		l.private = append(l.private, name)
	case e.Type()&^fs.ModeSymlink == 0 && l.sum != nil:
		return l.file(name, host)
	default:
		return nil
	}
	if e.IsDir() {
		return fs.SkipDir
	}
	return nil
}

func (l *lister) file(name, host string) error {
	blob, err := newFileBlob(host)
	if err != nil {
		return err
	}
	if err := l.sizeLimit.add(name, blob.size); err != nil {
		return err
	}
	r, err := blob.Reader()
	if err != nil {
		return err
	}
	defer r.Close()
	for kept := name; kept != "."; kept = path.Dir(kept) {
		l.kept[kept] = true
	}
	fmt.Fprintf(l.sum, "%q %v %d\n", name, blob.mode, blob.size)
	_, err = io.Copy(l.sum, r)
	return err
}
