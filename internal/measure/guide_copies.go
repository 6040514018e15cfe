package measure

import (
	"path"
	"slices"
	"strings"

	"github.com/bench/bench/internal/action"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
)

// noteCopies remembers where a command copies the guidance's instructions. What
// the agent later prints from there is still the guidance, and not its work.
func (f *guidanceFilter) noteCopies(a *action.Action) {
	for i := range a.Calls {
		c := &a.Calls[i]
		var sources, targets []string
		switch operands := c.Operands(""); {
		case c.Is("cp|mv|ln") && len(operands) > 1:
			sources = operands[:len(operands)-1]
			targets = []string{operands[len(operands)-1]}
		case c.Traits.Has(shell.PrintsFiles):
			sources, targets = c.Files(), c.Writes
			if c.Into != nil {
				targets = c.Into.Changes()
			}
		}
		for _, source := range sources {
			if !f.isInstructions(f.at.resolve(a.DirOf(c), source)) {
				continue
			}
			for _, target := range targets {
				target = f.at.resolve(a.DirOf(c), target)
				f.copies = append(f.copies, target, path.Join(target, path.Base(source))) // the target may be a folder
			}
		}
	}
}

// isInstructions reports whether a path holds guidance that is there to be read, unlike a template.
func (f *guidanceFilter) isInstructions(name string) bool {
	return f.inRules(name) || slices.Contains(f.copies, name) || slices.ContainsFunc(f.guidance, func(g record.Guidance) bool {
		file, ok := skillFileAt(g, name)
		return ok && skill.IsInstructions(file)
	})
}

// mayHoldCopy reports whether a file, folder or pattern covers one of the copies.
func (f *guidanceFilter) mayHoldCopy(name string) bool {
	return slices.ContainsFunc(f.copies, func(copied string) bool {
		matches, _ := path.Match(name, copied)
		return matches || within(copied, name)
	})
}

// printsSkill reports whether output has a whole SKILL.md, by whatever way it came there.
func (f *guidanceFilter) printsSkill(output string) bool {
	return slices.ContainsFunc(f.guidance, func(g record.Guidance) bool {
		return guidance.Of(g.Kind).Listed && strings.HasPrefix(g.Text, "---") && strings.Contains(output, strings.TrimSpace(g.Text))
	})
}
