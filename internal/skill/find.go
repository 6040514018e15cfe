package skill

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/record"
)

// BuiltinMark is a file in the folder of an unpacked built-in suite. A skill
// beside it is part of the program, and so never stale.
const BuiltinMark = ".builtin"

// Find returns the guidance at the sources, of which there is at least one. A
// source is a file, a folder to search, a git URL, a GitHub tree or blob URL, or
// owner/repo; "#name" after any of them picks one skill. A path that exists wins.
func Find(ctx context.Context, sources ...string) ([]*Skill, error) {
	found, err := readAll(ctx, sources...)
	if err != nil {
		return nil, err
	}
	var unique []*Skill
	seen := map[string]*Skill{}
	for _, f := range found {
		if f.err == nil {
			f.err = f.skill.loadFiles()
		}
		if f.err != nil {
			return nil, f.err
		}
		// A repository often has a copy of a skill for each agent.
		if first := seen[f.skill.Name]; first == nil {
			seen[f.skill.Name], unique = f.skill, append(unique, f.skill)
		} else if first.Origin.Hash != f.skill.Origin.Hash {
			return nil, fmt.Errorf("%s and %s are different skills named %s; rename one, or name only one of them", first.shownDir(), f.skill.shownDir(), first.Name)
		}
	}
	return unique, nil
}

// A readResult is guidance whose main file was read, or the reason why it was not.
type readResult struct {
	skill *Skill // with err, only its Name and File are set
	err   error
}

func readAll(ctx context.Context, sources ...string) (all []readResult, err error) {
	for _, text := range sources {
		src, err := parseSource(".", text)
		if err != nil {
			return nil, err
		}
		found, err := readSource(ctx, src)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func readSource(ctx context.Context, src source) (_ []readResult, err error) {
	var home checkout
	if src.repo != "" {
		if home, src, err = fetch(ctx, src); err != nil {
			return nil, err
		}
	}
	files, err := filesAt(src.path, src.text, src.repo == "")
	if err != nil {
		return nil, err
	}
	found := make([]readResult, len(files))
	for i, file := range files {
		s, err := read(file)
		if err != nil {
			s = &Skill{Name: folderName(filepath.Dir(file)), File: file}
		}
		found[i] = readResult{s, err}
		if home.repo != "" {
			home.setOrigin(s)
		} else if suite := filepath.Dir(s.Dir); s.Dir != "" && disk.Listed(filepath.Join(suite, BuiltinMark)) {
			s.Origin = record.Origin{Source: s.Name}
		}
	}
	return pick(found, src)
}

// pick keeps the skills that have the source's name, or a folder of that name.
func pick(found []readResult, src source) ([]readResult, error) {
	if src.name == "" {
		return found, nil
	}
	var names []string
	found = slices.DeleteFunc(found, func(r readResult) bool {
		names = append(names, r.skill.Name)
		return !strings.EqualFold(r.skill.Name, src.name) && folderName(filepath.Dir(r.skill.File)) != src.name
	})
	if len(found) == 0 {
		return nil, fmt.Errorf("%s: no skill is named %q; there are %s", src.text, src.name, strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", "))
	}
	return found, nil
}
