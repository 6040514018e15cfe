package analyze

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/record"
)

// A guideFilter tells what an agent read out of its own guidance from what its
// work printed. It goes by the files that a step read. The text alone would not
// do: guidance often shows what its script prints, or repeats the README.
type guideFilter struct {
	guidance []record.Guidance
	at       *place
	lines    map[string]int // how often the guidance has each line; made when first needed
	// unnamed is set for a foreign recording that does not say which skill is under test.
	unnamed bool
	// delegated is set from when a subagent reads the guidance until it reports.
	delegated bool
}

// skillFileAt returns the path within g of a file or folder of the workspace;
// "." for the skill's folder itself.
func skillFileAt(g record.Guidance, name string) (string, bool) {
	if g.Kind != record.Skill {
		return "", false
	}
	for _, folder := range g.Folders() {
		parent, rest, ok := strings.Cut("/"+name+"/", "/skills/"+folder+"/")
		if !ok {
			parent, rest, ok = strings.Cut("/"+name+"/", "/"+folder+"/")
			// Elsewhere, a folder of that name may as well be the project's own.
			known := func(f record.GuidanceFile) bool { return within(f.Path, path.Clean(rest)) && !f.Shared }
			ok = ok && (path.Base(parent) == ".guides" || rest == skillFile+"/" || slices.ContainsFunc(g.Files, known))
		}
		if ok {
			return path.Clean(rest), true
		}
	}
	return "", false
}

// inSkill reports whether a path is in one of the skills. What the agent or a
// script has added to that folder is not the skill's, where its files are known.
func (f *guideFilter) inSkill(name string) bool {
	return slices.ContainsFunc(f.guidance, func(g record.Guidance) bool {
		file, ok := skillFileAt(g, name)
		return ok && (g.Files == nil || file == "." || file == skillFile || isPattern(file) ||
			slices.ContainsFunc(g.Files, func(known record.GuidanceFile) bool { return within(known.Path, file) }))
	})
}

// inRules reports whether a file holds the rules. It may hold the project's own too.
func (f *guideFilter) inRules(name string) bool {
	return record.IsRulesFile(name) && slices.ContainsFunc(f.guidance, func(g record.Guidance) bool { return g.Kind == record.Rules })
}

func isPattern(name string) bool { return strings.ContainsAny(name, "*?{$") }

// mayHold reports whether to read or search a path may show the guidance.
func (f *guideFilter) mayHold(name string) bool {
	return f.inSkill(name) || f.inRules(name) || isPattern(name) || name == "." || name == "" || within(f.at.workspace, name) ||
		slices.Contains([]string{"skills", ".guides", ".agents", ".claude", ".codex", ".gemini", ".opencode"}, path.Base(name))
}

// step sets the marks that say how much of the step's output is guidance.
func (f *guideFilter) step(a *action, opened []string) {
	switch {
	case a.Tool == record.ToolSkill, f.unnamed && len(opened) > 0:
		a.Consults = true
	case len(f.guidance) == 0:
	case a.Tool == record.ToolBash:
		f.command(a)
	case a.Tool == record.ToolAgent && f.delegated:
		// Its report may put the guidance in other words, and its calls count by themselves.
		a.Own, f.delegated = new(""), false
	case a.Tool == record.ToolAgent:
		f.remove(a, false)
	case slices.Contains([]record.Tool{record.ToolRead, record.ToolGrep, record.ToolFind, record.ToolList}, a.Tool):
		name := f.at.resolve("", a.Path)
		a.Consults = f.inSkill(name) || f.anyOf(opened)
		if !a.Consults && f.mayHold(name) {
			f.remove(a, false)
			a.Consults = f.inRules(name) && a.allRemoved()
		}
	}
	if a.Consults {
		a.Own = new("")
	}
	f.delegated = f.delegated || a.Subagent && a.Own != nil && len(f.guidance) > 0
}

func (f *guideFilter) anyOf(opened []string) bool {
	return slices.ContainsFunc(f.guidance, func(g record.Guidance) bool { return hasSkill(opened, g.Name) })
}

func (f *guideFilter) command(a *action) {
	mayQuote, pieces := false, false
	for i := range a.calls {
		c := &a.calls[i]
		var files []string
		for _, file := range c.Files() {
			files = append(files, f.at.resolve(a.dirOf(c), file))
		}
		if len(files) == 0 && c.Join != "|" && c.Traits.Has(shell.Quotes|shell.Lists) {
			files = []string{f.at.resolve(a.dirOf(c), ".")}
		}
		switch {
		case !c.Traits.Has(shell.Harmless):
			// A program given inline, as with python -c, can print a page as cat does.
			inline := c.Heredoc || c.Has("-c|-e", "")
			mayQuote = mayQuote || inline && slices.ContainsFunc(pagePath.FindAllString(a.Command, -1), f.mayHold)
		case len(c.Writes) > 0 && c.Captured, c.isEcho():
		case c.consults || slices.ContainsFunc(files, f.mayHold) || strings.HasPrefix(c.Text, "xargs"):
			c.consults = c.consults || len(files) > 0 && !slices.ContainsFunc(files, func(name string) bool { return !f.inSkill(name) && !f.inRules(name) })
			if c.consults && c.Into != nil && c.Into.Traits.Has(shell.Harmless) {
				a.callOf(c.Into).consults = true
			}
			mayQuote = mayQuote || c.Traits.Has(shell.Quotes) || c.Is("sort|cut|uniq") && len(files) > 0
			pieces = pieces || printsPieces(c.Call)
		}
	}
	only := a.anyCall(func(c *call) bool { return c.consults }) &&
		!a.anyCall(func(c *call) bool { return !c.consults && !c.isSilent() })
	// A rules file may hold the project's own rules as well, which are told by their lines.
	a.Consults = only && !a.anyCall(func(c *call) bool { return slices.ContainsFunc(c.Files(), f.inRules) })
	if mayQuote && !a.Consults {
		f.remove(a, only || pieces && !a.anyCall(func(c *call) bool { return !c.Traits.Has(shell.Harmless) }))
		a.Consults = only && a.allRemoved()
	}
}

// isSilent reports whether the call neither changes a file nor prints anything of its own.
func (c *call) isSilent() bool { return c.Is("cd|true|set") || c.isEcho() && len(c.Writes) == 0 }

// printsPieces reports whether a pipeline shows parts of the lines that it reads.
func printsPieces(c *shell.Call) bool {
	pieces := false
	for ; c != nil; c = c.Into {
		if c.Is("wc") {
			return false
		}
		pieces = pieces || c.Is("cut") || c.Is("grep|egrep|rg") && c.Has("-o|--only-matching", "efABCm")
	}
	return pieces
}

var pagePath = regexp.MustCompile(`[\w./~-]+\.(?:md|txt)\b`)

// used returns what the step read of the guidance: a skill's file as NAME/PATH,
// and rules by their name.
func (f *guideFilter) used(a *action) []string {
	var used []string
	for _, name := range filesRead(a, f.at) {
		for _, g := range f.guidance {
			if file, ok := skillFileAt(g, name); ok {
				used = append(used, g.Name+"/"+file)
			} else if g.Kind == record.Rules && record.IsRulesFile(name) {
				used = append(used, g.Name)
			}
		}
	}
	return used
}

// filesRead returns the paths of the files that the step printed, whole or in part.
func filesRead(a *action, at *place) []string {
	if a.Tool == record.ToolRead && a.succeeded() {
		return []string{at.resolve("", a.Path)}
	}
	var names []string
	for _, name := range a.Read {
		names = append(names, at.resolve("", name))
	}
	return names
}
