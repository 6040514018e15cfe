package runner

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// describeFiles returns a skill's other files for the header, with secrets
// blanked. A trigger experiment compares nothing, and so has no use for them.
func (p *Plan) describeFiles(skill *skill.Skill) ([]record.GuidanceFile, error) {
	if p.cfg.Hooks.Kind == record.KindTrigger {
		return nil, nil
	}
	files, err := skill.Files()
	if err != nil {
		return nil, fmt.Errorf("cannot read the skill %s: %w", skill.Name, err)
	}
	scrub := p.scrubber()
	for i, file := range files {
		files[i].Text = scrub.String(file.Text)
		files[i].Shared = slices.ContainsFunc(p.suite.Tasks, func(task suites.Task) bool {
			return asksFor(task.Prompt, path.Base(file.Path)) || p.stage.Has(task, file.Path)
		})
	}
	return files, nil
}

// making matches the words before the name of a file that is to be made.
var making = regexp.MustCompile(`(?i)\b(?:write|create|save|generate|add|make|implement|produce)\b[^.\n]*(?:\.?/\S*)?$`)

// asksFor reports whether a prompt asks the agent to make a file of this name.
func asksFor(prompt, name string) bool {
	before, _, named := strings.Cut(prompt, name)
	return named && making.MatchString(before)
}
