package skill

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/record"
)

// A checkout is one revision of a repository, in the cache.
type checkout struct {
	filetree.Tree
	repo, commit string
	remote       bool
}

func checkOut(ctx context.Context, repo, ref string, remote bool) (checkout, error) {
	dir, commit, err := gitrepo.Checkout(ctx, repo, gitrepo.Request{Ref: ref, NoSubmodules: true})
	if err != nil {
		return checkout{}, err
	}
	tree, err := filetree.Open(dir)
	return checkout{tree, repo, commit, remote}, err
}

// maxRefParts bounds the slashes tried in the branch of a GitHub URL.
const maxRefParts = 4

// fetch checks out a remote source, and returns it with a host path.
func fetch(ctx context.Context, src source) (checkout, source, error) {
	ref, rest, _ := strings.Cut(src.refPath, "/")
	home, err := checkOut(ctx, src.repo, ref, true)
	// The branch's name may have slashes, so longer names are tried in turn. If all fail,
	// the error is that of the shortest.
	for n := 1; err != nil && rest != "" && n < maxRefParts && ctx.Err() == nil; n++ {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		ref += "/" + part
		if found, failed := checkOut(ctx, src.repo, ref, true); failed == nil {
			home, err = found, nil
		}
	}
	if err != nil {
		if !IsURL(src.text) {
			err = fmt.Errorf("%s is no path here, so it was taken for a GitHub repository: %w", src.text, err)
		}
		return home, src, err
	}
	name := src.path + rest
	src.path, err = home.locate(name)
	if errors.Is(err, fs.ErrNotExist) && src.refPath == "" && !strings.Contains(name, "/") {
		src.path, src.name, err = home.Dir, name, nil // owner/repo/name
	}
	return home, src, err
}

// locate returns the host path of a slash path in the checkout.
func (c checkout) locate(name string) (string, error) {
	if _, err := c.Resolve(c.Dir, name); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s: %w in %s at %.12s", name, fs.ErrNotExist, c.address(), c.commit)
	} else if err != nil {
		return "", err
	}
	return filepath.Join(c.Dir, filepath.FromSlash(name)), nil
}

// address is the repository as it may be published: with no login in its URL,
// and no path of the user's.
func (c checkout) address() string {
	if !c.remote {
		return filepath.Base(c.repo)
	}
	return secret.WithoutLogins(c.repo)
}

// setOrigin records that s was read from the checkout.
func (c checkout) setOrigin(s *Skill) {
	source := fmt.Sprintf("%s@%.12s", c.address(), c.commit)
	if name, _ := c.Name(s.Origin.Source); name != "." {
		source += ":" + name
	} else if s.front.text("name") == "" {
		s.Name = filetree.SafeName(strings.TrimSuffix(filepath.Base(c.repo), ".git"), s.Name)
	}
	s.checkout, s.Remote, s.Origin = c, c.remote, record.Origin{Source: source, Hash: s.Origin.Hash}
}

// CommitOf returns the commit that guidance was read from; "" for a local file.
func CommitOf(o record.Origin) string {
	if m := regexp.MustCompile(`@([0-9a-f]{12})(?::|$)`).FindStringSubmatch(o.Source); m != nil && !o.Local {
		return m[1]
	}
	return ""
}

// SuiteMayName reports whether a suite that is kept with s may name a repository or
// another skill's source. The suite of a fetched skill may name no local path
// outside its own checkout.
func (s *Skill) SuiteMayName(source string) bool {
	if !s.Remote || !filepath.IsAbs(source) && !strings.HasPrefix(strings.ToLower(source), "file:") {
		return true
	}
	_, err := s.checkout.Resolve(s.checkout.Dir, source)
	return err == nil && filepath.IsAbs(source)
}

// AtRevision returns s as it was at a revision of the repository that holds it.
func AtRevision(ctx context.Context, s *Skill, rev string) (*Skill, error) {
	now := s.checkout
	if now.repo == "" {
		root, ok := gitrepo.Root(filepath.Dir(s.File))
		if !ok || s.File == "" {
			return nil, fmt.Errorf("%s is not in a git repository, so it has no revision %s", s.Name, rev)
		}
		now = checkout{Tree: filetree.Tree{Dir: root}, repo: root}
	}
	then, err := checkOut(ctx, now.repo, rev, now.remote)
	if err != nil {
		return nil, err
	}
	name, _ := now.Name(s.File)
	file, err := then.locate(name)
	if err != nil {
		return nil, err
	}
	old, err := loadPath(file, then)
	if err != nil {
		return nil, err
	}
	then.setOrigin(old)
	return old, nil
}
