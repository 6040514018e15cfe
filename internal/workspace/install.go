package workspace

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/skill"
)

// An installation is one condition's guidance on its way into a workspace.
type installation struct {
	files     layers.Stack // its top layer is written to
	layout    Layout
	underTest []*skill.Skill // of every condition
	// removedSkills names, by their folders, the skills that were removed from the task's files.
	removedSkills map[string]string
}

// installers has one function for each way in which guidance reaches an agent.
// Each picks its own components by their guidance.Kind. They need no counterpart
// for grading: a withdrawal undoes whatever they changed.
var installers = []func(installation) error{installRules, installFolders}

// installFolders installs the components that have a folder of their own.
func installFolders(in installation) error {
	for _, g := range in.layout.Guidance {
		if !g.Properties().OwnFolder {
			continue
		}
		if err := errors.Join(restoreSkill(in.files, g, in.removedSkills), installSkill(in.files, g, in.layout)); err != nil {
			return fmt.Errorf("cannot install the skill %s: %w", g.Name, err)
		}
	}
	return nil
}

// restoreSkill installs g wherever it was removed from a task's files, since the
// prompt may name that path. It skips a path such as .claude/skills/NAME, because
// the agent would then list g twice.
func restoreSkill(files layers.Stack, g *skill.Skill, removed map[string]string) error {
	for folder, name := range removed {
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
	// The text is in the prompt, so SKILL.md goes. Its folder and the one above go too
	// if that leaves them empty; os.Remove fails, harmlessly, if it does not.
	err = os.Remove(filepath.Join(dir, skill.FileName))
	_, _ = os.Remove(dir), os.Remove(filepath.Dir(dir))
	return err
}

// installRules writes the rules into the agent's rules file, ahead of the project's
// own, because Codex reads only the first 32 KiB.
//
// Some agents read a fallback file only if their own rules file is missing, so
// creating that file would hide the fallback from this condition alone. Whenever any
// condition has rules, every condition therefore gets a rules file that starts as a
// copy of the fallback.
func installRules(in installation) error {
	l := in.layout
	isRules := func(g *skill.Skill) bool { return g.Properties().InRulesFile }
	if l.InPrompt || l.RulesFile == "" || !slices.ContainsFunc(slices.Concat(in.underTest, l.Guidance), isRules) {
		return nil
	}
	var rules []string
	for _, g := range l.Guidance {
		if isRules(g) {
			rules = append(rules, strings.TrimSpace(g.Text))
		}
	}
	err := prependRules(in.files, rules, l.RulesFile, l.RulesFallback)
	if _, ok := in.files.Lstat(guidance.CodexOverride); ok && l.RulesFile == guidance.CommonRules {
		err = errors.Join(err, prependRules(in.files, rules, guidance.CodexOverride, ""))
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
