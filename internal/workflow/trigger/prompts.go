package trigger

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/promptset"
	"github.com/bench/bench/internal/skill"
)

// findPrompts reads the user's file, else the skill's own trigger set, else
// what a model wrote earlier. A model's prompts are kept in the current folder,
// because the skill's folder may belong to someone else.
func findPrompts(skill *skill.Skill, file string) (s *subject, err error) {
	s = &subject{Skill: skill, file: file}
	if own := ownPrompts(skill); s.file == "" && len(own) > 0 {
		s.file, s.unused = own[0], own[1:]
	}
	if s.file == "" {
		s.file = skill.Name + ".prompts.json"
		if _, err := os.Lstat(s.file); err != nil {
			return s, nil
		}
	}
	s.prompts, err = promptset.Read(s.file)
	return s, err
}

// ownPrompts finds the trigger sets in the skill's evals folder, or its own. A set
// may have any name; one that is named like a set is taken even if it is broken,
// so that its fault is reported.
func ownPrompts(skill *skill.Skill) (files []string) {
	for _, dir := range []string{filepath.Join(skill.Root(), "evals"), skill.Root()} {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || skill.Root() == "" {
			continue
		}
		entries, _ := os.ReadDir(dir) // an unreadable skill was refused earlier
		for _, entry := range entries {
			name, path := strings.ToLower(entry.Name()), filepath.Join(dir, entry.Name())
			if !entry.Type().IsRegular() || !slices.Contains([]string{".json", ".jsonl", ".yaml", ".yml"}, filepath.Ext(name)) {
				continue
			}
			if _, err := promptset.Read(path); err == nil || dir != skill.Root() && strings.Contains(name, "trigger") {
				files = append(files, path)
			}
		}
	}
	return files
}
