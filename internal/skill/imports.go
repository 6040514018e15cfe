package skill

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/internal/textfile"
)

// An Import is a file that a rules file brings in with "@path".
type Import struct {
	Name string // its slash path from the folder of the rules file
	File string // its host path, free of links
	Text string // as written, with "\n" line ends
	// Shared marks a file that the project would have without the rules, such as
	// its README or package.json. Every condition keeps it in the workspace.
	Shared bool
}

// An importer puts the text of a rules file's imports into the rules themselves.
// That is the only way to give every agent the same text: Codex does not follow
// imports, and no agent follows them in a prompt.
type importer struct {
	rules   *Skill
	project filetree.Tree // no import leads out of it
	base    string        // the real folder of the rules file
	seen    map[string]bool
	size    int
}

// followImports makes Text hold all that the rules import from within project.
func (s *Skill) followImports(project filetree.Tree) {
	file := disk.Real(s.File)
	im := importer{rules: s, project: project, base: filepath.Dir(file), seen: map[string]bool{file: true}}
	s.Text = im.expand(s.Written, file, 0)
	s.Body = s.Text
}

// expand returns the text of a file that is depth imports away from the rules.
// An import on a line of its own is replaced by the imported text. An import within
// a sentence stays there as a plain path, and its text is added at the end.
func (im *importer) expand(text, file string, depth int) string {
	var out, after strings.Builder
	done := 0
	for _, m := range importsIn(text) {
		written := text[m.start+1 : m.end]
		out.WriteString(text[done:m.start])
		done = m.end
		found, err := im.read(filepath.Dir(file), m.path, depth)
		switch {
		case err != nil:
			out.WriteString(im.skip(file, depth, m, err) + written)
		case found == nil:
			out.WriteString(written)
		case m.alone:
			out.WriteString(strings.TrimSpace(im.contents(found, depth+1)))
		default:
			out.WriteString(written)
			fmt.Fprintf(&after, "\nContents of %s:\n\n%s\n", found.Name, strings.TrimSpace(im.contents(found, depth+1)))
		}
	}
	return out.String() + text[done:] + after.String()
}

// contents returns an imported file's text. Only prose is searched for further
// imports, since in code an "@" starts a decorator or the name of a package.
func (im *importer) contents(found *Import, depth int) string {
	if ext := path.Ext(found.Name); isMarkdown(found.Name) || ext == "" || ext == ".txt" {
		return im.expand(found.Text, found.File, depth)
	}
	return "```\n" + strings.TrimRight(found.Text, "\n") + "\n```"
}

// maxDepth is the longest chain of imports that is followed: Claude Code's,
// unless the rules are written for Gemini CLI.
func (im *importer) maxDepth() int {
	if im.rules.Name == guidance.GeminiRules {
		return 5
	}
	return 4
}

var errOutside = errors.New("lies outside the project")

// read returns the file that name means in the folder dir, or nil if the rules
// already hold it.
func (im *importer) read(dir, name string, depth int) (*Import, error) {
	if strings.HasPrefix(name, "~") {
		return nil, errOutside
	}
	host, err := im.project.Resolve(dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, errOutside
	}
	inProject, _ := im.project.Name(host)
	info, err := os.Stat(host)
	switch {
	case im.seen[host]:
		return nil, nil
	case err != nil || !info.Mode().IsRegular():
		return nil, fs.ErrNotExist
	case secret.IsEnvFile(path.Base(inProject)) || slices.Contains(strings.Split(inProject, "/"), ".git"):
		return nil, errors.New("may hold secrets")
	case depth >= im.maxDepth():
		return nil, fmt.Errorf("is more than %d imports deep", im.maxDepth())
	case int64(im.size)+info.Size() > textfile.MaxSize:
		return nil, fmt.Errorf("takes the rules past the limit of %d MiB", textfile.MaxSize>>20)
	}
	text, err := textfile.Read(host)
	if err != nil || !textfile.IsText(text) {
		return nil, errors.New("cannot be read as text")
	}
	im.seen[host], im.size = true, im.size+len(text)
	found := Import{Name: im.name(host), File: host, Text: text, Shared: im.isShared(inProject)}
	im.rules.Imports = append(im.rules.Imports, found)
	return &found, nil
}

func (im *importer) name(host string) string {
	name, _ := disk.Name(im.base, host)
	return name
}

// skip warns of an import that is not followed, and returns what replaces its "@".
// Usually that is nothing, since with the "@" the agent would follow the import
// itself. The "@" stays before a word such as @alice, which is no file, and before
// a missing file that the top-level rules name, which the target may have.
func (im *importer) skip(file string, depth int, m importMention, why error) string {
	missing := errors.Is(why, fs.ErrNotExist)
	if missing && !fileLike().MatchString(m.path) {
		return "@"
	}
	reason := why.Error()
	if missing {
		reason = "is no file beside it"
	}
	line, where := m.line, ""
	if depth > 0 {
		line, where = 1, " in "+im.name(file)
	}
	im.rules.note(warning(line, "import", "the import @%s%s %s, so its text is not part of the guidance", m.path, where, reason))
	if missing && depth == 0 {
		return "@"
	}
	return ""
}

// fileLike tells a path from a person's handle or a scoped package.
var fileLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\.{1,2}/|\.[A-Za-z]\w*$`) })

// projectPages are the starts of the names of pages that are written for people.
var projectPages = []string{"readme", "contributing", "changelog", "license", "code_of_conduct"}

// isShared reports whether the project would have the file at a slash path even
// without the rules: it is not Markdown, or is a page for people, or the README
// names it. Removing such a file from the baseline would credit the rules with a
// gain that comes from the file.
func (im *importer) isShared(name string) bool {
	base := path.Base(name)
	switch {
	case slices.Contains(guidance.AllRulesNames, base) || strings.HasPrefix(name, ".") && isMarkdown(name) && !strings.HasPrefix(name, ".github/"):
		return false
	case !isMarkdown(name) || slices.ContainsFunc(projectPages, func(page string) bool { return strings.HasPrefix(strings.ToLower(base), page) }):
		return true
	}
	file, err := im.project.Resolve(im.project.Dir, "README.md")
	if err != nil {
		return false
	}
	readme, _, _ := readText(file) // one that cannot be read names nothing
	return strings.Contains(readme, name)
}

func isMarkdown(name string) bool {
	return slices.Contains([]string{".md", ".mdc", ".markdown"}, strings.ToLower(path.Ext(name)))
}

// Bodies returns the texts by which a copy of s, or of a file that belongs to it, is known.
func (s *Skill) Bodies() []string {
	bodies := []string{strings.TrimSpace(s.Body)}
	if s.Written != s.Text {
		bodies = append(bodies, strings.TrimSpace(s.Written))
	}
	for _, file := range s.Imports {
		if !file.Shared {
			bodies = append(bodies, strings.TrimSpace(file.Text))
		}
	}
	return slices.DeleteFunc(bodies, func(body string) bool { return body == "" })
}
