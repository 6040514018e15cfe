package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/memory"
)

// A transport talks to another repository.
type transport interface {
	// listRefs returns the hashes of the repository's references, by name.
	listRefs(ctx context.Context, address string) (map[string]string, error)
	// fetch fetches into the bare repository at dir.
	fetch(ctx context.Context, dir, address string, a fetchAttempt) error
}

// chooseTransport prefers the user's git, which knows their credential helpers,
// SSH keys, proxies and rewritten addresses. It runs git to find out if there is
// one, because macOS has a program of that name even where git is not installed.
func chooseTransport(ctx context.Context) transport {
	if _, err := runGit(ctx, "", "--version"); err != nil {
		return goGit{}
	}
	return installedGit{}
}

type installedGit struct{}

func (installedGit) listRefs(ctx context.Context, address string) (map[string]string, error) {
	out, err := runGit(ctx, "", "ls-remote", address)
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		hash, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		refs[name] = hash
	}
	return refs, err
}

func (installedGit) fetch(ctx context.Context, dir, address string, a fetchAttempt) error {
	args := []string{"--git-dir", dir, "-c", "gc.auto=0", "-c", "maintenance.auto=false", "fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	if a.depth > 0 {
		args = append(args, fmt.Sprint("--depth=", a.depth))
	}
	args = append(args, address)
	for _, spec := range a.specs {
		args = append(args, spec.String())
	}
	_, err := runGit(ctx, "", args...)
	return err
}

type goGit struct{}

func (goGit) listRefs(ctx context.Context, address string) (map[string]string, error) {
	listed, err := git.NewRemote(memory.NewStorage(), remoteConfig(address)).ListContext(ctx, &git.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("%w (a private repository needs git installed)", err)
	}
	refs := map[string]string{}
	for _, ref := range listed {
		refs[ref.Name().String()] = ref.Hash().String()
	}
	for _, ref := range listed {
		if ref.Type() == plumbing.SymbolicReference {
			refs[ref.Name().String()] = refs[ref.Target().String()]
		}
	}
	return refs, nil
}

func (goGit) fetch(ctx context.Context, dir, address string, a fetchAttempt) error {
	repo, err := git.PlainOpen(dir)
	if err != nil {
		return err
	}
	return git.NewRemote(repo.Storer, remoteConfig(address)).FetchContext(ctx, &git.FetchOptions{RefSpecs: a.specs, Depth: a.depth, Tags: git.NoTags})
}

func remoteConfig(address string) *config.RemoteConfig {
	return &config.RemoteConfig{Name: "origin", URLs: []string{address}}
}

// runGit runs the user's git, which may not ask for a password: many runs have
// no terminal, and a mistyped address must fail and not wait.
func runGit(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	// Within a git hook, these would point every command at the hook's repository.
	cmd.Env = slices.DeleteFunc(append(os.Environ(), "GIT_TERMINAL_PROMPT=0"), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}, name)
	})
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil && stderr.Len() > 0 {
		return "", errors.New(strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}
