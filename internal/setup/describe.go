package setup

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// DescribeConditions returns the conditions as an experiment's header stores them,
// with secrets blanked. Under withFiles it includes each skill's other files,
// which the audit of a comparison needs.
func (s *Setup) DescribeConditions(scrub *secret.Scrubber, withFiles bool) ([]record.Condition, error) {
	var all []record.Condition
	for _, c := range s.Conditions {
		loaded, err := skill.FromComponents(c.Components)
		if err != nil {
			return nil, err
		}
		described := record.Condition{Name: c.Name}
		for _, component := range loaded {
			g := component.Guidance()
			g.InPrompt, g.Text = s.options.inPrompt(), scrub.String(g.Text)
			if !g.Local {
				g.Source = scrub.String(g.Source) // for generated guidance it is the command
			}
			if withFiles {
				if g.Files, err = s.describeFiles(component, scrub); err != nil {
					return nil, err
				}
			}
			described.Guidance = append(described.Guidance, g)
		}
		all = append(all, described)
	}
	return all, nil
}

func (s *Setup) describeFiles(g *skill.Skill, scrub *secret.Scrubber) ([]record.GuidanceFile, error) {
	files, err := g.Files()
	if err != nil {
		return nil, fmt.Errorf("cannot read the skill %s: %w", g.Name, err)
	}
	for i, file := range files {
		files[i].Text = scrub.String(file.Text)
		files[i].Shared = slices.ContainsFunc(s.Suite.Tasks, func(task suites.Task) bool {
			return asksToCreate(task.Prompt, path.Base(file.Path)) || s.built[s.environments[task.Name]].template.Has(task, file.Path)
		})
	}
	return files, nil
}

// createVerb matches the words that come before the name of a file to be created.
var createVerb = regexp.MustCompile(`(?i)\b(?:write|create|save|generate|add|make|implement|produce)\b[^.\n]*(?:\.?/\S*)?$`)

// asksToCreate reports whether a prompt asks the agent to create a file of this name.
func asksToCreate(prompt, name string) bool {
	before, _, named := strings.Cut(prompt, name)
	return named && createVerb.MatchString(before)
}

// guidanceNotes says where agents get more or less than the guidance's own file or folder.
func guidanceNotes(underTest []*skill.Skill) []string {
	var notes []string
	add := func(format string, g *skill.Skill, names []string) {
		note := fmt.Sprintf(format, g.Name, strings.Join(names, ", "))
		if len(names) > 0 && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	for _, g := range underTest {
		var own, shared []string
		for _, file := range g.Imports {
			if file.Shared {
				shared = append(shared, file.Name)
			} else {
				own = append(own, file.Name)
			}
		}
		add("The guidance %s includes the text of its imports: %s.", g, own)
		add("The guidance %s includes the text of these files of the project, which no condition loses: %s.", g, shared)
		add("Not installed with %s, as ignored by git or as .env files: %s.", g, g.Private)
	}
	return notes
}
