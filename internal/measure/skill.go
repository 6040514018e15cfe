package measure

import (
	"path"
	"slices"
	"strings"

	"github.com/bench/bench/internal/action"
	"github.com/bench/bench/internal/agent/formats"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

const (
	skillFile = guidance.SkillFile
	maxOpened = 1000 // skills remembered for one run
	maxName   = 200  // bytes of a skill's name
)

// skillsOpened returns the skills whose text the action showed to the agent. A skill's
// path in a listing, or one line of it in a search, does not count.
func skillsOpened(a *action.Action, at *location) []string {
	var names []string
	switch {
	// The call itself is the agent's choice, whether or not the stream has its result.
	case a.Tool == transcript.ToolSkill && (a.Succeeded() || a.Outcome == record.Unfinished) && a.Skill != "":
		names = []string{strings.TrimPrefix(a.Skill, "/")}
	case a.Tool == transcript.ToolRead && a.Succeeded():
		names = skillsIn(at.resolve("", a.Path), a.Output)
	case a.Tool == transcript.ToolBash && !a.Silent && strings.Contains(strings.ToUpper(a.Command), "SKILL"):
		for _, c := range a.CallsWhere(func(c *action.Call) bool { return c.DidWork() && a.Shows(c) }) {
			names = append(names, skillsShown(a, c, at)...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return len(name) > maxName })
}

// skillsShown returns the skills that a call printed. If the command does not say which
// file that was, or may have failed, it reads their names from the output.
func skillsShown(a *action.Action, c *action.Call, at *location) []string {
	files := c.Files()
	indirect := func(file string) bool { return strings.ContainsAny(file, "*?{$") }
	if !c.Certain || slices.ContainsFunc(files, indirect) || c.Text == "" || strings.HasPrefix(c.Text, "xargs") {
		return declaredNames(a.Output)
	}
	var names []string
	for _, file := range files {
		names = append(names, skillsIn(at.resolve(a.DirOf(c), file), a.Output)...)
	}
	return names
}

// skillsIn names the skill that a file holds, if it is a SKILL.md.
func skillsIn(file, text string) []string {
	if !strings.EqualFold(path.Base(file), skillFile) {
		return nil
	}
	if dir := path.Dir(file); path.Base(path.Dir(dir)) == "skills" {
		return []string{path.Base(dir)}
	}
	if names := declaredNames(text); len(names) > 0 {
		return names[:1]
	}
	return []string{path.Base(path.Dir(file))}
}

// declaredNames returns the names in the front matter that text holds.
func declaredNames(text string) []string {
	var names []string
	matter := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		name, named := strings.CutPrefix(line, "name:")
		if named && matter && len(names) < maxOpened {
			names = append(names, strings.Trim(name, ` "'`))
		}
		matter = strings.HasSuffix(line, "---") || matter && !named && line != ""
	}
	return names
}

// underTest reports whether some condition has a skill of this name.
func underTest(e *record.Experiment, name string) bool {
	return slices.ContainsFunc(e.Conditions, func(c record.Condition) bool {
		return slices.ContainsFunc(c.Guidance, func(g record.Guidance) bool { return action.SameSkill(name, g.Name) })
	})
}

// invokes reports whether the prompt itself makes an agent load the skill,
// which leaves no event in the stream.
func invokes(format, prompt, name string) bool {
	byPrompt := formats.Named(format).Invokes
	return byPrompt != nil && byPrompt(prompt, name)
}

// skillMention returns the line in which a prompt points to a skill. A name that
// is an ordinary word, or the target's, must be marked as a skill's to count.
func skillMention(prompt, name, target string) (string, bool) {
	name, target = strings.ToLower(name), strings.ToLower(path.Base(target))
	for line := range strings.Lines(prompt) {
		words := strings.Fields(strings.ToLower(line))
		for i := range words {
			words[i] = strings.Trim(words[i], "`'\"*()[].,:;!?")
		}
		for i, word := range words {
			marked := i > 0 && words[i-1] == "skill" || i+1 < len(words) && words[i+1] == "skill"
			if word == name && (marked || strings.Contains(name, "-") && name != target) ||
				word == "$"+name || word == "/"+name && i == 0 || word == "skill.md" || strings.HasSuffix(word, name+"/skill.md") {
				return line, true
			}
		}
	}
	return "", false
}
