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
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
)

func findOne(ctx context.Context, source string) (*skill.Skill, error) {
	found, err := skill.Find(ctx, source)
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

func (t *Target) toolName() string {
	if t.Bin == "" {
		return t.name()
	}
	return path.Base(filepath.ToSlash(t.Bin))
}

// likeliestSkill picks the SKILL.md that is named after the tool, else the shallowest.
func (t *Target) likeliestSkill(files []string) string {
	files = slices.DeleteFunc(slices.Clone(files), func(f string) bool { return path.Base(f) != skill.FileName })
	if len(files) == 0 {
		return ""
	}
	rank := func(file string) int {
		if t.namesTool(path.Base(path.Dir(file))) {
			return -1
		}
		return strings.Count(file, "/")
	}
	return slices.MinFunc(files, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
}

func (t *Target) namesTool(name string) bool { return name == t.toolName() || name == t.name() }

// OwnGuidance returns the target's own skill, else its AGENTS.md or CLAUDE.md,
// else a sheet made from its program's help.
func (t *Target) OwnGuidance(ctx context.Context, sb *sandbox.Sandbox) (*skill.Skill, error) {
	file, err := t.ownFile()
	if err != nil {
		return nil, err
	}
	if file == "" {
		return t.helpSheet(ctx, sb)
	}
	// For a local repository, read the user's working copy, so that their edits are
	// tested and make a recording stale. A SKILL.md at the root is read from the commit
	// instead, since its folder would otherwise include the user's build output.
	if mine := filepath.Join(t.local, file); t.local != "" && t.Ref == "" && file != skill.FileName && disk.Exists(mine) {
		return findOne(ctx, mine)
	}
	g, err := skill.Committed(t.source, filepath.Join(t.source, file))
	if err != nil {
		return nil, err
	}
	source := t.Repo
	if t.local != "" {
		source = t.name()
	}
	g.Remote = t.local == ""
	g.Origin = record.Origin{Source: fmt.Sprintf("%s@%.12s:%s", source, t.Commit, file), Hash: g.Origin.Hash}
	return g, nil
}

// ownFile returns the slash path of the target's guidance, or "".
func (t *Target) ownFile() (string, error) {
	found, err := skill.Search(t.source)
	if err != nil {
		return "", err
	}
	var files, names []string
	for _, host := range found {
		if file, ok := disk.Name(disk.Real(t.source), disk.Real(host)); ok && !isSample(file) {
			files, names = append(files, file), append(names, path.Base(path.Dir(file)))
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) == 1 || slices.ContainsFunc(names, t.namesTool) {
		return t.likeliestSkill(files), nil
	}
	for _, name := range guidance.MainRulesNames {
		if file, err := (layers.Stack{t.source}).Resolve(name, t.source); err == nil && disk.Exists(filepath.Join(t.source, file)) {
			return file, nil
		}
	}
	if len(names) > 1 {
		return "", fmt.Errorf("%s has %d skills (%s); pick one with --skill '%s#%s'", t.name(), len(names), someOf(names), t.Repo, names[0])
	}
	return "", nil
}

// isSample reports whether a file is test data or someone else's code.
func isSample(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool {
		return slices.Contains([]string{"test", "tests", "testdata", "fixtures", "examples", "vendor", "node_modules"}, part)
	})
}
