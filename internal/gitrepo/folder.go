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

// FolderMark ends the hash that stands for a plain folder's commit. At the end,
// it lets the hash be shortened as a commit's is.
const FolderMark = "-files"

// folder takes the files that a commit of dir would hold.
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
	root    string
	work    *Worktree
	own     []string // bench's own folders, which may lie inside
	kept    map[string]bool
	private []string
	sum     hash.Hash // nil if no file is to be read
	tally   tally
}

func list(ctx context.Context, dir string, sum hash.Hash) (*lister, error) {
	l := &lister{root: dir, work: NewWorktree(dir), kept: map[string]bool{}, sum: sum}
	cacheDir, err := cache.Dir("")
	if err != nil {
		return l, err
	}
	l.own = []string{disk.Real(cacheDir), disk.Real(os.TempDir())}
	if err := l.folder(ctx, "."); err != nil {
		return l, fmt.Errorf("%s: %w", dir, err)
	}
	return l, nil
}

func (l *lister) folder(ctx context.Context, dir string) error {
	entries, err := os.ReadDir(filepath.Join(l.root, dir))
	if err != nil || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}
	for _, e := range entries {
		name, host := path.Join(dir, e.Name()), filepath.Join(l.root, dir, e.Name())
		switch {
		case e.Name() == ".git" || e.IsDir() && (slices.Contains(l.own, host) || disk.IsResults(host)):
		case l.work.Ignores(name, e.IsDir()) || !e.IsDir() && secret.IsEnvFile(e.Name()) && !l.work.Tracks(name):
			l.private = append(l.private, name)
		case e.IsDir():
			before := len(l.kept)
			err = l.folder(ctx, name)
			if len(l.kept) > before {
				l.kept[name] = true
			}
		case e.Type()&^fs.ModeSymlink == 0 && l.sum != nil:
			err = l.file(name, host)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) file(name, host string) error {
	blob, err := newFileBlob(host)
	if err != nil {
		return err
	}
	if err := l.tally.add(name, blob.size); err != nil {
		return err
	}
	r, err := blob.Reader()
	if err != nil {
		return err
	}
	defer r.Close()
	l.kept[name] = true
	fmt.Fprintf(l.sum, "%q %v %d\n", name, blob.mode, blob.size)
	_, err = io.Copy(l.sum, r)
	return err
}
