package guidance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
)

// SkillFile is the name under which agents look for a skill.
const SkillFile = "SKILL.md"

// IsSkillFile reports whether a path ends in SKILL.md, in any letter case.
func IsSkillFile(path string) bool { return strings.EqualFold(filepath.Base(path), SkillFile) }

// SkillFileIn returns the path of the SKILL.md in dir, in any letter case, or "".
func SkillFileIn(dir string) string {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read holds no skill
	for _, entry := range entries {
		if IsSkillFile(entry.Name()) && !entry.IsDir() {
			return filepath.Join(dir, entry.Name())
		}
	}
	return ""
}

// BundleOf returns the Skillmaker bundle around the skill in dir, or dir itself if
// there is none. Such a bundle keeps the skill in output/, and its evals beside that.
func BundleOf(dir string) string {
	parent := filepath.Dir(dir)
	inParent := func(name string) bool { return disk.Listed(filepath.Join(parent, name)) }
	if filepath.Base(dir) == "output" && slices.ContainsFunc([]string{"bundle.json", "skill.json", "evals"}, inParent) {
		return parent
	}
	return dir
}
