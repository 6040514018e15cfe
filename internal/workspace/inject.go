package workspace

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/checksum"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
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
func DefaultLayout() Layout { return Layout{SkillsDir: ".agents/skills", RulesFile: "AGENTS.md"} }

func (l Layout) inPrompt(g *skill.Skill) bool {
	return l.InPrompt || g.Kind == record.Rules && l.RulesFile == "" || g.Kind == record.Skill && l.SkillsDir == ""
}

// filesDir holds the other files of a skill that is given in the prompt. No
// agent looks there by itself.
const filesDir = ".guides"

// preamble returns the guidance that goes before the prompt, as workspace
// files would be found under work.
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

func (s *Stage) top(in layer, l Layout) *topLayer {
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

func (s *Stage) planWithdrawal(in layer, l Layout) (*withdrawal, error) {
	guided, errGuided := s.top(in, l).dir()
	l.Guidance = nil
	plain, errPlain := s.top(in, l).dir()
	if err := errors.Join(errGuided, errPlain); err != nil {
		return nil, err
	}
	return newWithdrawal(s.under(plain), s.under(guided))
}

// makeTop commits the guidance with the rest, so that git status is as clean in
// one condition as in another, and git checkout or git clean cannot lose it.
func (s *Stage) makeTop(in layer, l Layout) (string, error) {
	dir, err := s.sandbox.TempDir()
	if err == nil && in.dir != "" {
		err = disk.Copy(dir, in.dir, disk.CopyOptions{Link: len(in.skills) == 0}) // putBack may write over a file
	}
	if err != nil {
		return dir, err
	}
	if err := s.writeRules(s.under(dir), l); err != nil {
		return dir, err
	}
	for _, g := range l.Guidance {
		if g.Kind != record.Skill {
			continue
		}
		if err := errors.Join(putBack(s.under(dir), g, in.skills), installSkill(s.under(dir), g, l)); err != nil {
			return dir, fmt.Errorf("cannot install the skill %s: %w", g.Name, err)
		}
	}
	if entries, _ := os.ReadDir(dir); s.base.dir == "" || len(entries) == 0 {
		return dir, nil
	}
	return dir, gitrepo.InitOver(dir, s.base.dir)
}

// putBack installs g where a task's files had it, since the prompt may name that
// path. An agent's own folder for skills is left out: it would list g twice.
func putBack(files layers.Stack, g *skill.Skill, cut map[string]string) error {
	for folder, name := range cut {
		if inAgentFolder, _ := path.Match(".*/skills/*", folder); name != g.Name || inAgentFolder {
			continue
		}
		dir, err := makeFolder(files, folder)
		if err != nil {
			return err
		}
		if err := g.Install(dir); err != nil {
			return err
		}
	}
	return nil
}

func installSkill(files layers.Stack, g *skill.Skill, l Layout) error {
	parent := l.SkillsDir
	if l.inPrompt(g) {
		parent = filesDir
	}
	dir, err := clearFile(files, path.Join(parent, g.Name))
	if err != nil {
		return err
	}
	if err := g.Install(dir); err != nil || !l.inPrompt(g) {
		return err
	}
	// Removing a folder fails, as it should, unless SKILL.md was all that it held.
	err = os.Remove(filepath.Join(dir, skill.FileName))
	_, _ = os.Remove(dir), os.Remove(filepath.Dir(dir))
	return err
}

// writeRules puts the rules ahead of those that the workspace has, since Codex
// reads only the first 32 KiB. A new rules file would hide its fallback from
// this condition alone, so every condition gets one that starts as a copy of that.
func (s *Stage) writeRules(files layers.Stack, l Layout) error {
	isRules := func(g *skill.Skill) bool { return g.Kind == record.Rules }
	if l.InPrompt || l.RulesFile == "" || !slices.ContainsFunc(slices.Concat(s.underTest, l.Guidance), isRules) {
		return nil
	}
	var rules []string
	for _, g := range l.Guidance {
		if isRules(g) {
			rules = append(rules, strings.TrimSpace(g.Text))
		}
	}
	err := prependRules(files, rules, l.RulesFile, l.RulesFallback)
	const override = "AGENTS.override.md" // Codex reads it in place of AGENTS.md
	if _, ok := files.Lstat(override); ok && l.RulesFile == "AGENTS.md" {
		err = errors.Join(err, prependRules(files, rules, override, ""))
	}
	return err
}

func prependRules(files layers.Stack, rules []string, name, fallback string) error {
	own, err := readText(files, name)
	if err == nil && len(rules) == 0 {
		return nil
	}
	if err != nil && fallback != "" {
		own, _ = readText(files, fallback)
	}
	text := strings.TrimSpace(strings.Join(append(slices.Clip(rules), own), "\n\n"))
	if text == "" {
		return nil
	}
	host, err := clearFile(files, name)
	if err != nil {
		return err
	}
	return os.WriteFile(host, []byte(text+"\n"), 0o644)
}
