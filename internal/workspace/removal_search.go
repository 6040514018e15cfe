package workspace

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/answers"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
)

// A search works out the removal for one folder.
type search struct {
	removal
	dir        string
	underTest  []*skill.Skill
	bodies     []string // of the guidance under test, and of the files that belong to it
	links      []string
	project    answers.Project
	candidates []string // the files that may hold answers
}

// findRemoval returns what must go from dir: the paths in known, and every file
// whose content shows it to be the guidance under test or an answer.
func findRemoval(dir string, underTest []*skill.Skill, known removal) (*removal, error) {
	s := &search{dir: dir, underTest: underTest, removal: removal{Rewrites: map[string]string{}, skills: map[string]string{}, ofTarget: known.ofTarget}}
	s.project = answers.Project{Dir: dir, Skills: map[string]bool{}}
	for _, g := range underTest {
		s.bodies, s.project.Tested = append(s.bodies, g.Bodies()...), append(s.project.Tested, g.Name)
	}
	for _, name := range known.Guidance {
		s.add(&s.Guidance, name)
		if _, isSkill := (layers.Stack{dir}).Lstat(path.Join(name, skill.FileName)); isSkill {
			s.project.Skills[name] = true
		}
	}
	for _, name := range known.Answers {
		s.add(&s.Answers, name)
	}
	if err := s.folder("."); err != nil {
		return nil, err
	}
	if !known.ofTarget {
		// A task's files may hold another skill, whose tests are what the task is about.
		maps.DeleteFunc(s.project.Skills, func(_ string, tested bool) bool { return !tested })
	}
	for _, name := range slices.Sorted(slices.Values(s.project.Answers(s.candidates))) {
		s.add(&s.Answers, name)
	}
	maps.DeleteFunc(s.Rewrites, func(name, _ string) bool { return s.removes(name) })
	for _, link := range s.links {
		if target, err := (layers.Stack{dir}).Resolve(link, record.Workspace); err == nil && s.removes(target) {
			s.add(&s.Guidance, link)
		}
	}
	slices.Sort(s.Guidance)
	slices.Sort(s.Answers)
	return &s.removal, nil
}

func (s *search) add(list *[]string, name string) {
	if _, ok := (layers.Stack{s.dir}).Lstat(name); ok && name != "." && !s.removes(name) {
		*list = append(*list, name)
	}
}

func (s *search) folder(dir string) error {
	entries, err := os.ReadDir(filepath.Join(s.dir, dir))
	if err != nil {
		return err
	}
	for _, e := range entries {
		if guidance.IsSkillFile(e.Name()) && !e.IsDir() {
			s.skill(dir, e.Name())
		}
	}
	for _, name := range s.project.Results(dir, entries) {
		s.add(&s.Answers, name)
	}
	for _, e := range entries {
		switch name := path.Join(dir, e.Name()); {
		case e.Name() == ".git" || s.removes(name):
		case e.IsDir():
			if err := s.folder(name); err != nil {
				return err
			}
		case e.Type()&fs.ModeSymlink != 0:
			s.links = append(s.links, name)
		default:
			s.files++
			s.file(name, e)
			if s.project.MayHoldAnswers(name) {
				s.candidates = append(s.candidates, name)
			}
		}
	}
	return nil
}

// skill removes the skill in dir if it is under test, or is another version of one
// that is. If SKILL.md is at the repository's root, only it and references/ are
// removed, because the other files are the program that the skill is about.
func (s *search) skill(dir, file string) {
	text := s.read(path.Join(dir, file))
	name := path.Base(dir)
	if found, err := skill.FromText(record.Skill, name, text); err == nil {
		name = found.Name
	}
	tested := slices.IndexFunc(s.underTest, func(g *skill.Skill) bool {
		return isCopy(text, strings.TrimSpace(g.Body)) || g.Properties().OwnFolder && (strings.EqualFold(g.Name, name) || strings.EqualFold(g.Name, path.Base(dir)))
	})
	s.project.Skills[dir] = tested >= 0
	if tested >= 0 {
		s.skills[dir] = s.underTest[tested].Name
		s.add(&s.Guidance, dir)
		if dir == "." {
			s.add(&s.Guidance, file)
			s.add(&s.Guidance, "references")
		}
	}
	if tested >= 0 || s.ofTarget {
		s.add(&s.Answers, path.Join(dir, "evals"))
	}
}

// file removes a file that is a copy of the guidance, and cuts the guidance out of
// a rules file that holds other text too. Generators write such a copy for each agent.
func (s *search) file(name string, e fs.DirEntry) {
	isRules := slices.Contains(guidance.AllRulesNames, e.Name()) || strings.Contains(name, guidance.RulesFolder+"/")
	if !isRules && !s.mayBeCopy(e) {
		return
	}
	text := s.read(name)
	rest := text
	for _, body := range s.bodies {
		if isCopy(text, body) {
			s.add(&s.Guidance, name)
			return
		}
		if isRules {
			rest = strings.ReplaceAll("\n"+rest+"\n", "\n"+body+"\n", "\n")
			rest = strings.TrimSuffix(rest[1:], "\n")
		}
	}
	if rest != text {
		s.Rewrites[name] = rest
	}
}

// frontMatterRoom is how much longer than the guidance a copy of it may be.
const frontMatterRoom = 2 << 10

func (s *search) mayBeCopy(e fs.DirEntry) bool {
	if ext := path.Ext(e.Name()); ext != ".md" && ext != ".mdc" && ext != ".txt" {
		return false
	}
	info, err := e.Info()
	return err == nil && slices.ContainsFunc(s.bodies, func(body string) bool {
		size := int64(len(body))
		return size <= info.Size() && info.Size() <= 3*size+frontMatterRoom // a copy in UTF-16 with CRLF is at most three times as long
	})
}

// isCopy reports whether text is body, under any front matter.
func isCopy(text, body string) bool {
	before, ok := strings.CutSuffix(strings.TrimSpace(text), body)
	before = strings.TrimSpace(before)
	return ok && body != "" && (before == "" || strings.HasPrefix(before, "---") && strings.HasSuffix(before, "---"))
}

// read returns "" for a file that cannot be read as text within the folder.
func (s *search) read(name string) string {
	text, _ := readText(layers.Stack{s.dir}, name)
	return text
}

// knownRemoval returns the guidance and the private host paths that lie within the
// target's repository. Going by path finds them even if the user has edited them
// since the commit, when a search by content would not. A private folder that is
// the whole target cannot be removed, and findRemoval skips it.
func (t *Target) knownRemoval(underTest []*skill.Skill, private []string) (known removal) {
	known.ofTarget = true
	inside := func(host string) (string, bool) {
		for _, root := range []string{t.local, disk.Real(t.source)} {
			if name, ok := disk.Name(root, disk.Real(host)); ok && root != "" && host != "" {
				return name, true
			}
		}
		return "", false
	}
	for _, g := range underTest {
		if dir, ok := inside(g.Dir); ok && dir != "." {
			known.Guidance = append(known.Guidance, dir)
		} else if file, ok := inside(g.File); ok {
			known.Guidance = append(known.Guidance, file)
			known.Answers = append(known.Answers, g.Withheld...)
		}
		for _, imported := range g.Imports {
			if file, ok := inside(imported.File); ok && !imported.Shared {
				known.Guidance = append(known.Guidance, file)
			}
		}
	}
	for _, host := range private {
		// A folder named results may be the project's own, so it stays. Any results of
		// bench's in it are found by their content.
		if name, ok := inside(host); ok && path.Base(name) != "results" {
			known.Answers = append(known.Answers, name)
		}
	}
	return known
}
