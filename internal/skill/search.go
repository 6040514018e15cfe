package skill

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/guidance"
)

// Root returns the folder in which the skill's evals are kept: its own, or the
// Skillmaker bundle around it.
func (s *Skill) Root() string { return guidance.BundleOf(s.Dir) }

func folderName(dir string) string { return filepath.Base(guidance.BundleOf(dir)) }

// FileIn returns the SKILL.md of the skill or Skillmaker bundle at dir, or "".
func FileIn(dir string) string {
	if file := guidance.SkillFileIn(dir); file != "" {
		return file
	}
	output := filepath.Join(dir, "output")
	if info, err := os.Lstat(output); err == nil && info.IsDir() && guidance.BundleOf(output) != output {
		return guidance.SkillFileIn(output)
	}
	return ""
}

// unsearched are the folders that Search skips: they hold other people's skills, or copies.
var unsearched = []string{".git", "node_modules", "dist", ".venv", ".results"}

// maxSearched bounds the files and folders that one search looks at.
const maxSearched = 1_000_000

// Search returns the SKILL.md of every skill at or below dir. It follows no
// links, and does not look inside a skill.
func Search(dir string) ([]string, error) {
	var files []string
	seen := 0
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		seen++
		switch {
		case seen > maxSearched:
			return fmt.Errorf("%s holds more than %d files; name a folder closer to the skills", dir, maxSearched)
		case err != nil || !entry.IsDir():
			return err
		case path != dir && (slices.Contains(unsearched, entry.Name()) || disk.IsResults(path)):
			return filepath.SkipDir
		}
		if file := FileIn(path); file != "" {
			files = append(files, file)
			return filepath.SkipDir
		}
		return nil
	})
	return files, err
}

// linkedIn returns the skills, beyond those found, that dir has links to: installers
// keep one copy, and link it into each agent's folder. A link may have come with
// someone else's project, so it counts only within the current folder.
func linkedIn(dir string, found []string) (files []string) {
	project, _ := filetree.Open(".")
	entries, _ := os.ReadDir(dir) // Search reports it
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		if target, err := project.Resolve(dir, entry.Name()); err == nil {
			if file := FileIn(target); file != "" && !slices.Contains(found, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// filesAt returns the main file of each skill at path, or else its rules file.
// Errors call the path by source, which is what the user typed.
func filesAt(path, source string, local bool) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		if !slices.Contains([]string{".md", ".mdc", ".markdown", ".txt", ".cursorrules"}, strings.ToLower(filepath.Ext(path))) {
			return nil, fmt.Errorf("%s is not guidance; name a skill's folder or a Markdown file", source)
		}
		return []string{path}, nil
	}
	tree, err := filetree.Open(path)
	if err != nil {
		return nil, err
	}
	files, err := Search(tree.Dir)
	if local && FileIn(tree.Dir) == "" {
		files = append(files, linkedIn(tree.Dir, files)...)
	}
	if err != nil || len(files) > 0 {
		return files, err
	}
	for _, name := range guidance.MainRulesNames {
		if disk.Listed(filepath.Join(tree.Dir, name)) {
			_, err := tree.Resolve(tree.Dir, name)
			return []string{filepath.Join(tree.Dir, name)}, err
		}
	}
	return nil, fmt.Errorf("%s holds no %s; name a skill's folder, or a rules file (links that leave the current folder are not followed)", source, FileName)
}

// NameAt returns the name of the skill in dir, or "" if it cannot be read.
func NameAt(dir string) string {
	s, err := read(FileIn(dir))
	if err != nil {
		return ""
	}
	return s.Name
}
