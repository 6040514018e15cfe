package guidance

import (
	"path"
	"slices"
	"strings"

	"github.com/bench/bench/record"
)

// Folders returns the names that a skill's folder goes by: the skill's own,
// and the one that it has at its source.
func Folders(g record.Guidance) []string {
	source := path.Base(strings.TrimSuffix(g.Source, "/SKILL.md"))
	if source == g.Name || strings.HasPrefix(source, ".") {
		return []string{g.Name}
	}
	return []string{g.Name, source}
}

// FileNamed returns the file that a word of a check or a criterion means, and
// that only a condition with g has. The word is a path that ends in the file's,
// or the file's name alone if that has an extension.
func FileNamed(g record.Guidance, word string) (record.GuidanceFile, bool) {
	i := slices.IndexFunc(g.Files, func(f record.GuidanceFile) bool {
		if !strings.ContainsAny(f.Path, "./") {
			return false // a name such as LICENSE or Makefile could be anyone's
		}
		return word == f.Path || strings.HasSuffix(word, "/"+f.Path) && (strings.Contains(f.Path, "/") || strings.HasSuffix(word, g.Name+"/"+f.Path)) ||
			path.Ext(word) != "" && strings.HasSuffix(f.Path, "/"+word)
	})
	if i < 0 || g.Files[i].Shared {
		return record.GuidanceFile{}, false
	}
	return g.Files[i], true
}

// IsPage reports whether the file is prose for the agent to read.
func IsPage(f record.GuidanceFile) bool {
	return slices.Contains([]string{".md", ".mdx", ".rst", ".txt"}, path.Ext(f.Path))
}

// IsScript reports whether the file is a program for the agent to run.
func IsScript(f record.GuidanceFile) bool {
	ext := path.Ext(f.Path)
	return slices.Contains([]string{".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1"}, ext) ||
		ext == "" && strings.HasPrefix(f.Path, "scripts/")
}
