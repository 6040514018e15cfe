package gitrepo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/bench/bench/internal/cache"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/secret"
)

// A revision is what to fetch: a reference by its full name, or else a commit
// by its hash or the start of it.
type revision struct{ name, hash string }

func (r Request) remote(ctx context.Context, repo string) (string, error) {
	// A tag or a commit is taken not to move, so once cached it needs no network.
	key := "remote " + secret.WithoutLogins(repo) + " " + r.Ref
	if entry, ok := cache.Lookup(cacheName, r.key(key)); ok && !r.Fresh {
		return entry, nil
	}
	refs, err := chooseTransport(ctx).listRefs(ctx, repo)
	if err != nil {
		return "", unreachable(repo, err)
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(refs)), isSHA256) {
		return "", unsupportedSHA256(repo)
	}
	rev, ok := pick(refs, r.Ref)
	if !ok {
		return "", fmt.Errorf("%s %w named %q; see git ls-remote", repo, errNoRevision, cmp.Or(r.Ref, "HEAD"))
	}
	if rev.name != "" && !strings.HasPrefix(rev.name, "refs/tags/") {
		key = "remote " + secret.WithoutLogins(repo) + " " + rev.hash
	}
	return r.cached(ctx, key, func(x *exporter) (string, error) {
		commit, err := x.fetch(ctx, repo, rev)
		if err != nil {
			return "", err
		}
		return commit.Hash.String(), x.commit(ctx, commit, origin{address: repo}, ".", ".")
	})
}

func pick(refs map[string]string, ref string) (revision, bool) {
	for _, name := range []string{cmp.Or(ref, "HEAD"), "refs/tags/" + ref, "refs/heads/" + ref, "refs/" + ref} {
		if hash, ok := refs[name]; ok {
			return revision{name, hash}, true
		}
	}
	ref = strings.ToLower(ref)
	return revision{hash: ref}, len(ref) >= 4 && strings.Trim(ref, "0123456789abcdef") == ""
}

func unreachable(address string, err error) error {
	return fault.Environment("cannot fetch %s: %w\nCheck the address and the network, and that `git ls-remote %[1]s` works without asking for a password", address, err)
}

func isSHA256(hash string) bool { return len(hash) == 2*sha256.Size }

// unsupportedSHA256 refuses a repository whose objects go-git cannot read.
func unsupportedSHA256(address string) error {
	return fmt.Errorf("%s is a SHA-256 repository, which bench cannot read; unpack 'git archive' of it into a new folder, and name that folder instead", address)
}

// fetchedRef is where a fetch puts the one revision that it asked for.
const fetchedRef = "refs/fetched"

// attempts returns the ways to fetch rev, cheapest first. Not every server
// gives out a commit by its hash, or a shallow history.
func (rev revision) attempts() []fetchAttempt {
	everything := fetchAttempt{specs: []config.RefSpec{"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}}
	one := []config.RefSpec{config.RefSpec("+" + cmp.Or(rev.name, rev.hash) + ":" + fetchedRef)}
	switch {
	case rev.name != "":
		// If the branch has moved since it was listed, the listed commit is only in its history.
		return []fetchAttempt{{one, 1}, {one, 0}}
	case plumbing.IsHash(rev.hash):
		return []fetchAttempt{{one, 1}, everything}
	}
	return []fetchAttempt{everything}
}

type fetchAttempt struct {
	specs []config.RefSpec
	depth int // 0 for all history
}

// fetch fetches rev into a temporary repository, and returns its commit.
func (x *exporter) fetch(ctx context.Context, address string, rev revision) (*object.Commit, error) {
	var failure error
	via := chooseTransport(ctx)
	for _, a := range rev.attempts() {
		dir, err := x.tempDir()
		if err != nil {
			return nil, err
		}
		if _, err := git.PlainInit(dir, true); err != nil {
			return nil, err
		}
		if err := via.fetch(ctx, dir, address, a); err != nil {
			failure = unreachable(address, err)
			continue
		}
		repo, err := git.PlainOpen(dir)
		if err != nil {
			return nil, err
		}
		if commit, err := resolve(repo, rev.hash); err == nil {
			return commit, nil
		}
		failure = fmt.Errorf("%s %w named %q", address, errNoRevision, cmp.Or(rev.name, rev.hash))
	}
	return nil, failure
}
