package answers

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/yamlfile"
)

// A Project is a folder in which an agent will work. It may keep a skill's tests
// anywhere, and may also have evals of its own, which the agent needs. So a file
// counts as answers only if it is tied to a skill. Paths are slash paths in Dir.
type Project struct {
	Dir string
	// Tested has the names of the guidance under test.
	Tested []string
	// Skills has the folders that hold a SKILL.md; true for those under test.
	Skills map[string]bool
}

// MayHoldAnswers tells by its path alone whether a file is worth giving to Answers.
// Any skill in a folder above the file must be in Skills by then.
func (p Project) MayHoldAnswers(name string) bool {
	if !isData(name) && !isForeignSuiteName(name) || filetree.InNodeModules(name) {
		return false
	}
	_, inSkill := p.Skills[path.Dir(name)]
	return inSkill || testWord().MatchString(name) || p.namedIn(name)
}

var testWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)eval|promptfoo|trigger|suite`) })

// Results returns the entries of the folder dir that hold the results of earlier
// runs, bench's or another tool's. It returns dir itself if that is a results folder.
func (p Project) Results(dir string, entries []fs.DirEntry) []string {
	host := filepath.Join(p.Dir, dir)
	var names []string
	for _, e := range entries {
		switch {
		case e.Name() == disk.ResultsHeader && disk.IsResults(host):
			names = slices.Insert(names, 0, dir)
		case e.Name() == disk.SiteManifest:
			for _, name := range disk.Published(host) {
				names = append(names, path.Join(dir, name))
			}
		case disk.IsDraft(e.Name()) || e.IsDir() && isEvalWorkspace(filepath.Join(host, e.Name())):
			names = append(names, path.Join(dir, e.Name()))
		}
	}
	return names
}

// Answers returns the files and folders to hide from agents, given the files
// that MayHoldAnswers accepted.
func (p Project) Answers(files []string) []string {
	var names []string
	for _, dir := range slices.Sorted(maps.Keys(p.Skills)) {
		if host := filepath.Join(p.Dir, dir); dir != "." && guidance.BundleOf(host) != host {
			for _, name := range bundleFiles {
				names = append(names, path.Join(path.Dir(dir), name))
			}
		}
	}
	for _, name := range files {
		text, doc := parseData(filetree.Tree{Dir: p.Dir}, filetree.File{Name: name, Real: name})
		graded := holdsAnswers(doc) || holdsForeignAnswers(doc) || isForeignSuiteName(name) && !doc.Exists()
		if graded && p.tiedToSkill(name, text, doc) {
			names = append(names, p.withFolder(name, doc)...)
		}
	}
	return names
}

// tiedToSkill reports whether a file of answers is in a skill, or names the
// guidance under test, or is a suite in a folder above a skill under test.
func (p Project) tiedToSkill(name, text string, doc yamlfile.Value) bool {
	dir := path.Dir(name)
	for skill, tested := range p.Skills {
		rest, inside := strings.CutPrefix(name, skill+"/")
		if !inside {
			rest = name
		}
		top, _, nested := strings.Cut(rest, "/")
		if (inside || skill == ".") && (!nested || testsFolder().MatchString(top)) {
			return true
		}
		// promptfoo tests all kinds of programs, so its file must be right beside the skill.
		above := !strings.Contains(name, "promptfoo") && (dir == "." || strings.HasPrefix(skill, dir+"/"))
		if tested && (dir == path.Dir(skill) || above) && (isForeignSuiteName(name) || isSuiteName(path.Base(name))) {
			return true
		}
	}
	about := doc.Get("skill", "skill_name", "skills")
	return p.namedIn(name) || slices.ContainsFunc(p.Tested, func(tested string) bool {
		isName := func(v yamlfile.Value) bool { return path.Base(v.Text()) == tested }
		return isName(about) || slices.ContainsFunc(about.Items(), isName) ||
			strings.Contains(text, "skills/"+tested) || strings.Contains(text, tested+"/"+guidance.SkillFile)
	})
}

// namedIn reports whether a part of a path is named after the guidance under test.
func (p Project) namedIn(name string) bool {
	return slices.ContainsFunc(p.Tested, func(tested string) bool {
		return slices.ContainsFunc([]string{"/", ".", "-eval", "_eval"}, func(next string) bool {
			return strings.Contains("/"+name, "/"+tested+next)
		})
	})
}

// withFolder returns what to hide for one file of answers. A suite in a folder such
// as tests/SKILL-NAME has its fixtures and expected outputs beside it, so the whole
// folder goes. Elsewhere a folder named after the skill may hold the source of the
// tool that the skill is about, so only the suite and the files that it names go.
func (p Project) withFolder(name string, doc yamlfile.Value) []string {
	dir := path.Dir(name)
	top, _, _ := strings.Cut(dir, "/")
	inTests := top == "tests" || top == "test" || testsFolder().MatchString(top)
	if inTests && slices.Contains(p.Tested, path.Base(dir)) && isForeignSuiteName(name) {
		return []string{dir}
	}
	return withItsFiles(p.Dir, name, doc)
}
