// Package workspace builds the target once, and makes each run's workspace so
// that the conditions differ by the guidance alone.
//
// Every condition starts from the same base, from which the guidance under test
// is removed, and gets its own guidance laid on top. A target that ships its own
// skill is thus no different from one that does not.
package workspace

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// Where commands find what the target and the task provide.
const (
	builtPath = sandbox.Root + "/target"
	binPath   = sandbox.Root + "/bin"
	toolsPath = sandbox.Root + "/tools"
)

// BuildOptions say how a target is fetched and built.
type BuildOptions struct {
	Fresh    bool     // fetch and build again, whatever the cache holds
	NoBuild  bool     // use a program that is already built or installed
	Env      []string // NAME=value, for the build
	Progress func(string)
	// Earlier is the stored target of an experiment that is being resumed. If its
	// ref has moved since, the stored commit is checked out.
	Earlier *record.Target
}

// A Target is a repository that is checked out and built.
type Target struct {
	record.Target

	options      BuildOptions
	source       string // the cached files of the commit
	built        string // source after the build; source itself if there was none
	local        string // the user's own folder, if the repository is local
	programs     []program
	uncommitted  []string // the user's uncommitted files
	private      []string // what a plain folder ignores, and its .env files
	emptyModules []string // the submodules that the local checkout lacks
	buildNote    string
}

// Build checks out and builds a target, or finds both in the cache.
func Build(ctx context.Context, sb *sandbox.Sandbox, spec suites.Target, o BuildOptions) (*Target, error) {
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	t := &Target{Target: record.Target{Repo: secret.WithoutLogins(spec.Repo), Ref: spec.Ref, Bin: spec.Bin}, options: o}
	t.local, _ = gitrepo.LocalPath(spec.Repo)
	if t.local == "" {
		o.Progress("fetching " + strings.TrimSpace(t.Repo+" "+t.Ref))
	}
	var err error
	request := gitrepo.Request{Ref: spec.Ref, Fresh: o.Fresh, NoSubmodules: spec.NoSubmodules}
	if t.source, t.Commit, err = gitrepo.Checkout(ctx, spec.Repo, request); err != nil {
		return nil, err
	}
	if e := o.Earlier; e != nil && e.Ref == t.Ref && e.Commit != t.Commit {
		// If the stored commit cannot be fetched, the new one stays, and the caller
		// refuses to resume because the target has changed.
		request.Ref = e.Commit
		if source, commit, err := gitrepo.Checkout(ctx, spec.Repo, request); err == nil {
			o.Progress(fmt.Sprintf("%s has moved on; resuming at its commit %.12s", t.name(), commit))
			t.source, t.Commit = source, commit
		}
	}
	if t.local != "" && t.Ref == "" && !strings.HasSuffix(t.Commit, gitrepo.FolderMark) && disk.Exists(filepath.Join(t.local, ".git")) {
		t.uncommitted, _ = gitrepo.Uncommitted(ctx, t.local) // this is only for a note, so it may fail where git is not installed
	}
	if strings.HasSuffix(t.Commit, gitrepo.FolderMark) {
		t.private, _ = gitrepo.LeftOut(ctx, t.local) // Checkout has just read the same folder
	}
	if t.local != "" && !spec.NoSubmodules {
		t.emptyModules = gitrepo.Uninitialised(t.local)
	}
	if err := t.build(ctx, sb, cmp.Or(spec.Build, usualBuild(t.source))); err != nil {
		return nil, err
	}
	return t, t.findPrograms(ctx, sb, o.NoBuild)
}

// name returns the last part of the repository's address.
func (t *Target) name() string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(filepath.ToSlash(t.Repo), ":", "/")), ".git")
}

// notes says how the target differs from the user's own folder, as by uncommitted
// changes. It does not mention the paths in known, which would be removed anyway.
func (t *Target) notes(known removal) []string {
	var notes, missed []string
	for _, name := range t.uncommitted {
		if !known.removes(path.Clean(name)) && !disk.IsResults(filepath.Join(t.local, name)) && name != "results/" {
			missed = append(missed, name)
		}
	}
	if len(missed) > 0 {
		notes = append(notes, fmt.Sprintf("The target is commit %.12s, without the uncommitted changes to %s.", t.Commit, someOf(missed)))
	}
	private := slices.DeleteFunc(slices.Clone(t.private), func(name string) bool { return known.removes(name) || name == "results" })
	if len(private) > 0 {
		notes = append(notes, "Left out of the target, as ignored by git or as .env files: "+someOf(private)+".")
	}
	return slices.DeleteFunc(append(notes, t.submoduleNote(), t.buildNote), func(note string) bool { return note == "" })
}

func (t *Target) submoduleNote() string {
	if len(t.emptyModules) == 0 {
		return ""
	}
	return "These submodules are left empty, as in the local checkout (git submodule update --init gets them): " + someOf(t.emptyModules) + "."
}

// someOf lists the first few names.
func someOf(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
