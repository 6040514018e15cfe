// Package gitrepo gets the files of a revision, and makes the one-commit repositories
// that agents work in.
//
// go-git reads and writes the objects, so git need not be installed. If it is
// installed, it does the fetching, with the user's usual login. It also stands in for
// local repositories that go-git cannot read, such as shared clones.
package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/bench/bench/internal/cache"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/secret"
)

// A cached checkout holds these.
const (
	cacheName  = "checkouts"
	filesDir   = "files"
	commitFile = "commit"
)

// Key returns a name for the revision in dir, a folder that Checkout returned. The
// name stays the same when Request.Fresh makes a new copy in another folder.
func Key(dir string) string { return filepath.Dir(filepath.Dir(dir)) }

// A Request says what to check out of a repository.
type Request struct {
	Ref          string // a branch, a tag or a commit; empty for the default branch
	Fresh        bool   // pass over the cache
	NoSubmodules bool   // leave them empty
}

// Checkout returns a folder with the files of a revision, and no .git. The
// folder is shared: do not write to it. repo is a URL or a path. A folder that
// is no repository's root is taken as it is now, and a hash of its files stands
// for the commit.
func Checkout(ctx context.Context, repo string, r Request) (dir, commit string, err error) {
	if strings.HasPrefix(repo, "-") || strings.HasPrefix(r.Ref, "-") {
		return "", "", fmt.Errorf("neither a repository (%s) nor a revision (%s) can start with a dash", secret.WithoutLogins(repo), r.Ref)
	}
	var entry string
	if path, ok := LocalPath(repo); ok {
		entry, err = r.local(ctx, path)
	} else {
		entry, err = r.remote(ctx, repo)
	}
	if ctx.Err() != nil {
		return "", "", ctx.Err()
	} else if err != nil {
		return "", "", redacted{err, repo}
	}
	data, err := os.ReadFile(filepath.Join(entry, commitFile))
	return filepath.Join(entry, filesDir), string(data), err
}

func (r Request) key(what string) string { return fmt.Sprint(what, " ", !r.NoSubmodules) }

// cached returns the cache's entry for key. If there is none, fill writes the files
// through the exporter, and returns their commit.
func (r Request) cached(ctx context.Context, key string, fill func(x *exporter) (string, error)) (string, error) {
	return cache.Once(ctx, cacheName, r.key(key), r.Fresh, func(entry string) error {
		x, err := newExporter(entry, !r.NoSubmodules)
		if err != nil {
			return err
		}
		commit, err := fill(x)
		if err = errors.Join(err, x.close()); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(entry, commitFile), []byte(commit), 0o644)
	})
}

var scpAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^/\\:]{2,}:`) })

// LocalPath returns the real path of repo, if it is not the address of a remote one.
func LocalPath(repo string) (path string, ok bool) {
	if u, err := url.Parse(repo); err == nil && u.Scheme == "file" {
		return disk.Real(filepath.FromSlash(u.Path)), true
	}
	if scpAddress().MatchString(repo) && !disk.Exists(repo) {
		return "", false
	}
	return disk.Real(repo), true
}

// Root returns the root of the repository that holds path.
func Root(path string) (root string, ok bool) {
	for dir := disk.Real(path); ; dir = filepath.Dir(dir) {
		if disk.Exists(filepath.Join(dir, ".git")) {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// redacted is an error about repo whose message holds no login.
type redacted struct {
	error
	repo string
}

func (r redacted) Unwrap() error { return r.error }

func (r redacted) Error() string {
	text := secret.WithoutLogins(r.error.Error())
	if u, err := url.Parse(r.repo); err == nil {
		// A server may quote the password back.
		if password, _ := u.User.Password(); len(password) > 3 {
			text = strings.ReplaceAll(text, password, "***")
		}
	}
	return text
}
