package answers

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/yamlfile"
)

// SkillFiles are the files of a skill's folder, sorted into those that an agent
// gets and those that it does not. Names are slash paths in the folder.
type SkillFiles struct {
	Visible  []filetree.File
	Withheld []string // evals, suites and results; a folder stands for all in it
	Private  []string // what isPrivate accepted; likewise
}

// InSkill lists the files of the skill in tree. text is that of its SKILL.md: a
// file that it mentions is taken for part of the skill. isPrivate reports whether
// a path must stay on the author's machine for some other reason.
func InSkill(tree filetree.Tree, text string, isPrivate func(name string) bool) (SkillFiles, error) {
	x := newSkillFilter(tree, text, isPrivate)
	files, err := tree.List(tree.Dir, x.excludes)
	if err != nil {
		return SkillFiles{}, err
	}
	// Private files are searched too: a suite that git ignores may name graders that it tracks.
	candidates := slices.Clone(files)
	for name := range x.private {
		candidates = append(candidates, filetree.File{Name: name, Real: name})
	}
	if x.addAnswers(candidates) {
		clear(x.private)
		if files, err = tree.List(tree.Dir, x.excludes); err != nil {
			return SkillFiles{}, err
		}
	}
	return SkillFiles{files, x.withheld(), slices.Sorted(maps.Keys(x.private))}, nil
}

// A skillFilter decides which paths of a skill's folder are left out.
type skillFilter struct {
	tree filetree.Tree
	text string // of SKILL.md
	// paths holds each path to withhold. Its value turns true when a listing meets it.
	paths map[string]bool

	isPrivate func(name string) bool
	private   map[string]bool // the paths that isPrivate accepted
}

// adoptedMark is the file by which Skillmaker makes a skill's own folder its bundle.
const adoptedMark = ".skillmaker-adopt.json"

// bundleFiles are what a Skillmaker bundle holds beside the skill.
var bundleFiles = []string{"bundle.json", "skill.json", "design.md", "dossier.md", "evals", "research", "runs", ".skillmaker"}

func newSkillFilter(tree filetree.Tree, text string, isPrivate func(string) bool) *skillFilter {
	x := &skillFilter{tree: tree, text: text, paths: map[string]bool{}, isPrivate: isPrivate, private: map[string]bool{}}
	names := []string{"evals", "results", ".results"}
	if disk.Listed(filepath.Join(tree.Dir, adoptedMark)) {
		names = slices.Concat(names, []string{adoptedMark}, bundleFiles)
	}
	if !strings.Contains(text, "evaluations/") {
		names = append(names, "evaluations")
	}
	for _, name := range names {
		x.paths[name] = false
	}
	return x
}

// excludes reports whether the file or folder at a slash path is left out, and records why.
func (x *skillFilter) excludes(name string) bool {
	if isHousekeeping(name) && !strings.Contains(x.text, name) {
		return true // it is no answer, so it is not recorded as withheld, and a target may keep it
	}
	_, listed := x.paths[name]
	host := filepath.Join(x.tree.Dir, name)
	switch {
	case listed || strings.EqualFold(name, "evals") || disk.IsResults(host) || isEvalWorkspace(host) || disk.IsDraft(path.Base(name)):
		x.paths[name] = true
	case x.isPrivate(name):
		// A link may lead to a file inside a private folder. Only the folder is recorded.
		if !x.isPrivate(path.Dir(name)) {
			x.private[name] = true
		}
	default:
		return false
	}
	return true
}

// isHousekeeping recognises the files for people, editors and CI at the top of a
// skill that is a repository of its own. They are neither installed nor hashed, so
// that adding a CI job or a badge does not make a recording stale.
func isHousekeeping(name string) bool {
	return slices.Contains([]string{
		"readme.md", "changelog.md", ".gitignore", ".gitattributes", ".github", ".gitlab-ci.yml", ".circleci",
		".claude", ".idea", ".vscode",
	}, strings.ToLower(name))
}

// withheld lists the paths that a listing met. It does not enter a withheld folder,
// so none lies within another.
func (x *skillFilter) withheld() []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(x.paths)) {
		if x.paths[name] {
			names = append(names, name)
		}
	}
	return names
}

// addAnswers withholds each published site, suite, task or trigger set among the
// files, with the files that it refers to, and reports whether it found any. A
// suite in a subfolder stays if SKILL.md names it, since it is then an example.
func (x *skillFilter) addAnswers(files []filetree.File) (found bool) {
	for _, f := range files {
		dir := path.Dir(f.Real)
		if path.Base(f.Real) == disk.SiteManifest {
			for _, name := range disk.Published(filepath.Join(x.tree.Dir, dir)) {
				found, x.paths[path.Join(dir, name)] = true, false
			}
		}
		if dir != "." && strings.Contains(x.text, f.Real) {
			continue
		}
		_, doc := parseData(x.tree, f)
		found = x.addForeignAnswers(f.Real, doc) || found
		if !holdsAnswers(doc) && !isSuiteName(f.Real) {
			continue
		}
		found, x.paths[f.Real] = true, false
		x.withhold(f.Real)
		for _, ref := range references(doc, "") {
			// A task's solution often runs one of the skill's own scripts, which must stay.
			if name := path.Join(dir, ref.path); !ref.solution || !isStandardFolder(strings.Split(name, "/")[0]) {
				x.withhold(name)
			}
		}
	}
	return found
}

// addForeignAnswers withholds a file of another tool's tests, with its graders,
// and reports whether name is one. In a folder of material for the agent it is
// taken for a template, since a skill may well teach that tool.
func (x *skillFilter) addForeignAnswers(name string, doc yamlfile.Value) bool {
	top, _, nested := strings.Cut(name, "/")
	if nested && (isStandardFolder(top) || top == "templates" || top == "examples") {
		return false
	}
	byName := isForeignSuiteName(name) && (!nested && !strings.Contains(x.text, name) || strings.Contains(name, "promptfoo"))
	if !byName && !holdsForeignAnswers(doc) {
		return false
	}
	x.paths[name] = false
	for _, file := range withItsFiles(x.tree.Dir, name, doc) {
		if !guidance.IsSkillFile(file) && !x.mentions(file) {
			x.paths[file] = false
		}
	}
	return true
}

// mentions reports whether SKILL.md names the file or folder at a slash path.
func (x *skillFilter) mentions(name string) bool {
	mention := path.Base(name)
	if info, err := os.Lstat(filepath.Join(x.tree.Dir, name)); err == nil && info.IsDir() {
		mention += "/"
	}
	return strings.Contains(x.text, mention)
}

// withhold withholds a path, or the outermost folder above it that is neither a
// standard folder of a skill nor mentioned in SKILL.md.
func (x *skillFilter) withhold(name string) {
	if !filepath.IsLocal(name) || name == "." || guidance.IsSkillFile(name) && path.Dir(name) == "." {
		return
	}
	parts := strings.Split(name, "/")
	for i := range parts {
		if start := path.Join(parts[:i+1]...); !isStandardFolder(start) && !x.mentions(start) {
			x.paths[start] = false
			return
		}
	}
}

// isStandardFolder reports whether the Agent Skills specification names this folder.
func isStandardFolder(name string) bool {
	return name == "scripts" || name == "references" || name == "assets"
}
