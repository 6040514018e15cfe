package skill

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/internal/yamlfile"
)

// A veil decides which parts of a skill's folder hold answers or results. It
// goes by the folder alone, never by the suite being run, so that the skill has
// one hash.
type veil struct {
	tree  filetree.Tree
	text  string          // of SKILL.md: what it mentions is part of the skill
	paths map[string]bool // true once the path was met

	isPrivate func(name string) bool
	private   map[string]bool // the paths that it accepted
}

// bundleFiles are what a Skillmaker bundle holds beside the skill.
var bundleFiles = []string{"bundle.json", "skill.json", "design.md", "dossier.md", "evals", "research", "runs", ".skillmaker"}

func newVeil(s *Skill, tree filetree.Tree) *veil {
	v := &veil{tree: tree, text: s.Text, paths: map[string]bool{}, isPrivate: s.privateFiles(), private: map[string]bool{}}
	names := []string{"evals", "results", ".results"}
	if exists(filepath.Join(tree.Dir, adoptedMark)) {
		names = slices.Concat(names, []string{adoptedMark}, bundleFiles)
	}
	if !strings.Contains(s.Text, "evaluations/") {
		names = append(names, "evaluations")
	}
	for _, name := range names {
		v.paths[name] = false
	}
	return v
}

// covers reports whether the file or folder at a slash path is withheld.
func (v *veil) covers(name string) bool {
	if isHousekeeping(name) && !strings.Contains(v.text, name) {
		return true // not listed: it gives nothing away, so a target keeps it
	}
	_, listed := v.paths[name]
	host := filepath.Join(v.tree.Dir, name)
	switch {
	case listed || strings.EqualFold(name, "evals") || disk.IsResults(host) || IsEvalWorkspace(host) || disk.IsDraft(path.Base(name)):
		v.paths[name] = true
	case v.isPrivate(name):
		// A link may lead into a private folder, which is named once.
		if !v.isPrivate(path.Dir(name)) {
			v.private[name] = true
		}
	default:
		return false
	}
	return true
}

// isHousekeeping recognises what a repository that is one skill has at its top
// for people, editors and CI. Setting up a gate or adding a badge changes these, and
// must not make the recording stale.
func isHousekeeping(name string) bool {
	return slices.Contains([]string{
		"readme.md", "changelog.md", ".gitignore", ".gitattributes", ".github", ".gitlab-ci.yml", ".circleci",
		".claude", ".idea", ".vscode",
	}, strings.ToLower(name))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// withheld lists the outermost paths that were met.
func (v *veil) withheld() []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(v.paths)) {
		if v.paths[name] {
			names = append(names, name)
		}
	}
	return names
}

// addAnswers withholds each published site, suite, task or trigger set among the
// files, with what it refers to, and reports whether there was one. In a
// subfolder, a suite that SKILL.md names is taken for an example.
func (v *veil) addAnswers(files []filetree.File) (found bool) {
	for _, f := range files {
		dir := path.Dir(f.Real)
		if path.Base(f.Real) == disk.SiteManifest {
			for _, name := range disk.Published(filepath.Join(v.tree.Dir, dir)) {
				found, v.paths[path.Join(dir, name)] = true, false
			}
		}
		if dir != "." && strings.Contains(v.text, f.Real) {
			continue
		}
		_, doc := parseData(v.tree, f)
		found = v.addForeignAnswers(f.Real, doc) || found
		if !holdsAnswers(doc) && !isSuiteName(f.Real) {
			continue
		}
		found, v.paths[f.Real] = true, false
		v.withhold(f.Real)
		for _, ref := range references(doc, "") {
			// A solution may well be the skill's own script.
			if name := path.Join(dir, ref.path); !ref.solution || !isStandard(strings.Split(name, "/")[0]) {
				v.withhold(name)
			}
		}
	}
	return found
}

// addForeignAnswers withholds a file of another tool's tests, with its graders,
// and reports whether name is one. In a folder of material for the agent it is
// taken for a template, since a skill may well teach that tool.
func (v *veil) addForeignAnswers(name string, doc yamlfile.Value) bool {
	top, _, nested := strings.Cut(name, "/")
	if nested && (isStandard(top) || top == "templates" || top == "examples") {
		return false
	}
	byName := isForeignSuiteName(name) && (!nested && !strings.Contains(v.text, name) || strings.Contains(name, "promptfoo"))
	if !byName && !holdsForeignAnswers(doc) {
		return false
	}
	v.paths[name] = false
	for _, file := range withItsFiles(v.tree.Dir, name, doc) {
		if !isMainFile(file) && !v.mentions(file) {
			v.paths[file] = false
		}
	}
	return true
}

// mentions reports whether SKILL.md names the file or folder at a slash path.
func (v *veil) mentions(name string) bool {
	mention := path.Base(name)
	if info, err := os.Lstat(filepath.Join(v.tree.Dir, name)); err == nil && info.IsDir() {
		mention += "/"
	}
	return strings.Contains(v.text, mention)
}

// withhold covers the shortest start of a path that the skill has no use for.
func (v *veil) withhold(name string) {
	if !filepath.IsLocal(name) || name == "." || isMainFile(name) && path.Dir(name) == "." {
		return
	}
	parts := strings.Split(name, "/")
	for i := range parts {
		if start := path.Join(parts[:i+1]...); !isStandard(start) && !v.mentions(start) {
			v.paths[start] = false
			return
		}
	}
}

// isStandard reports whether the skill format itself names this folder.
func isStandard(name string) bool {
	return name == "scripts" || name == "references" || name == "assets"
}

func isData(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// parseData returns an absent value for a file that cannot be a suite.
func parseData(tree filetree.Tree, f filetree.File) (text string, doc yamlfile.Value) {
	if !isData(f.Name) || f.Size > textfile.MaxSize || isPackage(f) {
		return "", doc
	}
	if info, err := os.Lstat(filepath.Join(tree.Dir, f.Real)); err != nil || !info.Mode().IsRegular() {
		return "", doc
	}
	file, err := tree.Open(f)
	if err != nil {
		return "", doc // hashing or copying reports it
	}
	defer file.Close()
	text, _ = textfile.ReadAll(file, f.Name)
	words := []string{"prompt", "task", "cases", "question", "should_trigger", "positive", "query", "assert", "expect", "providers"}
	if isForeignSuiteName(f.Name) || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) {
		doc, _ = yamlfile.Parse(f.Name, text)
	}
	return text, doc
}
