package judge

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/textfile"
)

// judgeSkillSize bounds a judge's skill, which every question pays for.
const judgeSkillSize = 100_000

// judgeSkill returns a skill with its .md and .txt files, since a judge has no
// tools with which to open them.
func judgeSkill(sb *sandbox.Sandbox, skill *skill.Skill) (string, error) {
	text := skill.Body
	if skill.Dir != "" {
		dir, err := sb.TempDir()
		if err != nil {
			return "", err
		}
		defer os.RemoveAll(dir)
		if err := skill.Install(dir); err != nil {
			return "", err
		}
		text, err = appendPages(text, dir)
		if err != nil {
			return "", err
		}
	}
	if len(text) > judgeSkillSize {
		return "", fmt.Errorf("the judge's skill %s has more than %d bytes of text; shorten it", skill.Name, judgeSkillSize)
	}
	return text, nil
}

func appendPages(text, dir string) (string, error) {
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		isPage := path.Ext(name) == ".md" || path.Ext(name) == ".txt"
		if err != nil || entry.IsDir() || !isPage || name == skill.FileName || len(text) > judgeSkillSize {
			return err
		}
		page, err := textfile.Read(filepath.Join(dir, name))
		text += "\n\n## The file " + name + "\n\n" + page
		return err
	})
	return text, err
}
