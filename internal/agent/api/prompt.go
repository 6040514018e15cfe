package api

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/record"
)

// workspaceGuidance is what a built-in agent finds in its workspace.
type workspaceGuidance struct {
	rules  string
	skills []listedSkill
}

type listedSkill struct {
	*skill.Skill
	location string
}

// readGuidance reads the rules and skills from inside the sandbox, so that it sees what any
// other agent would.
func (l *loop) readGuidance(ctx context.Context) (workspaceGuidance, error) {
	const script = `for f in "$1" "$2"/*/SKILL.md; do
	if [ -f "$f" ]; then printf '\0%s\0' "$f"; tr -d '\0' <"$f"; fi
done`
	var g workspaceGuidance
	found, err := l.sh(ctx, commandTime, clip.EndsBuffer(textfile.MaxSize), "", script, RulesFile, SkillsDir)
	if err != nil {
		return g, err
	} else if found.failed {
		return g, fmt.Errorf("cannot read the workspace's guidance: %.500q", found.output)
	}
	for parts := strings.Split(found.output, "\x00")[1:]; len(parts) >= 2; parts = parts[2:] {
		file, text := parts[0], parts[1]
		if file == RulesFile {
			g.rules = text
		} else if skill, err := skill.FromText(record.Skill, path.Base(path.Dir(file)), text); err == nil {
			g.skills = append(g.skills, listedSkill{skill, path.Join(l.Box.Work, file)})
		}
	}
	// Models favour some places in a list, so the skills are shuffled for each run.
	rand.New(rand.NewPCG(l.Seed, 0)).Shuffle(len(g.skills), func(i, j int) { g.skills[i], g.skills[j] = g.skills[j], g.skills[i] })
	return g, nil
}

func (g workspaceGuidance) names() []string {
	names := []string{}
	for _, skill := range g.skills {
		names = append(names, skill.Name)
	}
	return names
}

func (l *loop) systemPrompt(g workspaceGuidance) string {
	parts := []string{"You are a coding agent. Your workspace is " + l.Box.Work + ". Use your tools to do what the user asks. " +
		"Nobody can answer a question, so decide for yourself. When you have finished, reply without a tool call."}
	if list := g.skillList(); list != "" {
		parts = append(parts, "Skills hold instructions for particular kinds of work. When a skill's description fits the request, "+
			"read the file at its location first, and follow it. Paths in a skill are relative to its folder.\n"+
			"<available_skills>\n"+list+"</available_skills>")
	}
	if g.rules != "" {
		parts = append(parts, "The project's instructions, from "+RulesFile+":\n\n"+g.rules)
	}
	if l.System != "" {
		parts = append(parts, l.System)
	}
	return strings.Join(parts, "\n\n")
}

func (g workspaceGuidance) skillList() string {
	var list strings.Builder
	escape := strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace
	for _, skill := range g.skills {
		if !skill.Manual {
			fmt.Fprintf(&list, "<skill>\n<name>%s</name>\n<description>%s</description>\n<location>%s</location>\n</skill>\n",
				escape(skill.Name), escape(skill.Description), escape(skill.location))
		}
	}
	return list.String()
}
