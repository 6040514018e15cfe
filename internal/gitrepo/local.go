package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/bench/bench/internal/disk"
)

func (r Request) local(ctx context.Context, path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder; give the path of a repository, or its whole URL (https://...)", path)
	}
	root, inRepo := path, isRepository(path)
	if !inRepo && r.Ref == "" {
		return r.folder(ctx, path)
	}
	if !inRepo {
		root, inRepo = Root(path)
		if !inRepo {
			return "", fmt.Errorf("%s is not a git repository, so it has no revision %s; leave that out", path, r.Ref)
		}
	}
	commit, hash, err := resolveLocal(ctx, root, r.Ref)
	if errors.Is(err, errNoRevision) && r.Ref == "" {
		return r.folder(ctx, path) // nothing is committed yet
	} else if err != nil {
		return "", err
	}
	if isSHA256(hash) {
		return "", unsupportedSHA256(root)
	}
	sub, _ := filepath.Rel(root, path)
	key := fmt.Sprintf("commit %s %q %q", hash, sub, Uninitialised(root))
	return r.cached(ctx, key, func(x *exporter) (string, error) {
		return hash, x.local(ctx, root, filepath.ToSlash(sub), commit, hash)
	})
}

// local writes the folder sub of a commit in the repository at root. commit is nil if
// go-git could not read it. In that case, and if go-git cannot read one of its files,
// the commit is first fetched into a new repository that go-git can read.
func (x *exporter) local(ctx context.Context, root, sub string, commit *object.Commit, hash string) error {
	from := origin{address: root, local: true}
	if commit != nil {
		if err := x.commit(ctx, commit, from, sub, "."); !errors.Is(err, errUnreadable) {
			return err
		}
	}
	commit, err := x.fetch(ctx, root, revision{hash: hash})
	if err = errors.Join(err, x.clear()); err != nil {
		return err
	}
	return x.commit(ctx, commit, from, sub, ".")
}

func isRepository(dir string) bool {
	has := func(name string) bool { return disk.Exists(filepath.Join(dir, name)) }
	return has(".git") || has("HEAD") && has("objects") && has("refs")
}

func openLocal(dir string) (*git.Repository, error) {
	return git.PlainOpenWithOptions(dir, &git.PlainOpenOptions{EnableDotGitCommonDir: true})
}

var errNoRevision = errors.New("has no branch, tag or commit")

// resolveLocal returns the hash of a revision, with its commit if go-git can read it.
// go-git goes first, since git refuses a repository that another user owns, as is
// common in containers.
func resolveLocal(ctx context.Context, root, ref string) (*object.Commit, string, error) {
	names := []string{ref, "origin/" + ref}
	if ref == "" {
		names = []string{"HEAD"}
	}
	repo, openErr := openLocal(root)
	for _, name := range names {
		// go-git would read HEAD@{1} or HEAD:path as HEAD, so such names are left to git.
		if openErr == nil && !strings.ContainsAny(name, "{:") {
			if commit, err := resolve(repo, name); err == nil {
				return commit, commit.Hash.String(), nil
			}
		}
		hash, err := runGit(ctx, root, "rev-parse", "--verify", "--quiet", name+"^{commit}")
		if err == nil {
			return nil, hash, nil
		} else if openErr != nil && strings.Contains(err.Error(), "fatal") {
			return nil, "", fmt.Errorf("cannot read the repository %s: %w", root, err)
		}
	}
	return nil, "", fmt.Errorf("%s %w named %q; see git branch -a and git tag", root, errNoRevision, ref)
}

// resolve prefers a branch or tag to a commit whose hash starts the same way,
// as git does. go-git would take the tag "1" for the start of a hash.
func resolve(repo *git.Repository, name string) (*object.Commit, error) {
	for _, prefix := range []string{"refs/tags/", "refs/heads/", "refs/remotes/"} {
		if _, err := repo.Reference(plumbing.ReferenceName(prefix+name), true); err == nil {
			name = prefix + name
			break
		}
	}
	const shortestHash = 4
	if len(name) < shortestHash {
		return nil, plumbing.ErrReferenceNotFound
	}
	hash, err := repo.ResolveRevision(plumbing.Revision(name))
	if err != nil {
		return nil, err
	}
	return repo.CommitObject(*hash)
}

// Uncommitted returns the slash paths in the repository at root that differ
// from its last commit, or are new. It needs git: go-git takes ten times as long.
func Uncommitted(ctx context.Context, root string) ([]string, error) {
	out, err := runGit(ctx, root, "--no-optional-locks", "status", "--porcelain", "--no-renames", "-z")
	var names []string
	for entry := range strings.SplitSeq(out, "\x00") {
		if len(entry) > len("XY ") {
			names = append(names, entry[len("XY "):])
		}
	}
	return names, err
}
