package workspace

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/bench/bench/internal/checksum"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
)

// A Layout says what guidance a workspace has, and where its agent looks for it.
type Layout struct {
	Guidance []*skill.Skill
	// InPrompt gives the guidance as a preamble. So does an empty SkillsDir or
	// RulesFile, for that kind of guidance.
	InPrompt             bool
	SkillsDir, RulesFile string // slash paths in the workspace
	RulesFallback        string // what the agent reads only where there is no RulesFile
	// These are for every command in the box. Path comes after the target's
	// programs and the task's.
	Mounts []sandbox.Mount
	Path   []string
}

// DefaultLayout returns the places that most agents read, for a workspace that has no agent.
func DefaultLayout() Layout {
	return Layout{SkillsDir: ".agents/skills", RulesFile: guidance.CommonRules}
}

func (l Layout) inPrompt(g *skill.Skill) bool {
	kind := g.Properties()
	return l.InPrompt || kind.InRulesFile && l.RulesFile == "" || kind.OwnFolder && l.SkillsDir == ""
}

// filesDir holds the other files of a skill that is given in the prompt. No
// agent looks there by itself.
const filesDir = ".guides"

// preamble returns the guidance that goes before the prompt. work is the path at
// which the agent sees the workspace's files.
func (l Layout) preamble(work string, files layers.Stack) string {
	var parts []string
	for _, g := range l.Guidance {
		if !l.inPrompt(g) {
			continue
		}
		parts = append(parts, strings.TrimSpace(g.Body))
		if _, ok := files.Lstat(path.Join(filesDir, g.Name)); ok {
			parts = append(parts, "The files that this guide refers to are in "+path.Join(work, filesDir, g.Name)+".")
		}
	}
	return strings.Join(parts, "\n\n")
}

// A topLayer holds a task's files and the guidance. Each part is made when it is first asked for.
type topLayer struct {
	dir        func() (string, error)
	withdrawal func() (*withdrawal, error)
}

func (s *Template) top(in layer, l Layout) *topLayer {
	key := fmt.Sprintf("%q %q %q %q %t", in.dir, l.SkillsDir, l.RulesFile, l.RulesFallback, l.InPrompt)
	for _, g := range l.Guidance {
		key += fmt.Sprintf(" %q %s %s", g.Name, g.Origin.Hash, checksum.Of([]byte(g.Text)))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tops[key] == nil {
		s.tops[key] = &topLayer{
			dir:        sync.OnceValues(func() (string, error) { return s.makeTop(in, l) }),
			withdrawal: sync.OnceValues(func() (*withdrawal, error) { return s.planWithdrawal(in, l) }),
		}
	}
	return s.tops[key]
}

func (s *Template) planWithdrawal(in layer, l Layout) (*withdrawal, error) {
	guided, errGuided := s.top(in, l).dir()
	l.Guidance = nil
	plain, errPlain := s.top(in, l).dir()
	if err := errors.Join(errGuided, errPlain); err != nil {
		return nil, err
	}
	return newWithdrawal(s.under(plain), s.under(guided))
}

// makeTop makes the layer that holds a task's files and the guidance. Both are
// committed with the target, so that git status is equally clean in every condition,
// and git checkout or git clean cannot remove the guidance.
func (s *Template) makeTop(in layer, l Layout) (string, error) {
	dir, err := s.sandbox.TempDir()
	if err == nil && in.dir != "" {
		err = disk.Copy(dir, in.dir, disk.CopyOptions{Link: len(in.skills) == 0}) // no hard links if restoreSkill may write over a file
	}
	if err != nil {
		return dir, err
	}
	for _, install := range installers {
		if err := install(installation{s.under(dir), l, s.underTest, in.skills}); err != nil {
			return dir, err
		}
	}
	if entries, _ := os.ReadDir(dir); s.base.dir == "" || len(entries) == 0 {
		return dir, nil
	}
	return dir, gitrepo.InitOver(dir, s.base.dir)
}
