package measure

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/action"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// A guidanceFilter separates what an agent read out of its own guidance from what its work
// printed. It goes by the files that a step read. Matching the text alone would remove
// real work, since guidance often shows what its script prints, or repeats the README.
type guidanceFilter struct {
	guidance []record.Guidance
	at       *location
	lines    map[string]int // how often the guidance has each line; made when first needed
	// copies are the paths to which the agent has copied instructions of the guidance.
	copies []string
	// unnamed is set for a foreign recording that does not say which skill is under test.
	unnamed bool
	// delegated is set from when a subagent reads the guidance until it reports.
	delegated bool
}

// skillFileAt returns the path within g of a file or folder of the workspace;
// "." for the skill's folder itself.
func skillFileAt(g record.Guidance, name string) (string, bool) {
	if !guidance.Of(g.Kind).OwnFolder {
		return "", false
	}
	for _, folder := range guidance.Folders(g) {
		_, rest, ok := strings.Cut("/"+name+"/", "/skills/"+folder+"/")
		if !ok {
			var parent string
			parent, rest, ok = strings.Cut("/"+name+"/", "/"+folder+"/")
			// Outside a skills folder, a folder with the skill's name may be the project's own,
			// so the path must also be one of the skill's files.
			known := func(f record.GuidanceFile) bool { return within(f.Path, path.Clean(rest)) && !f.Shared }
			ok = ok && (path.Base(parent) == ".guides" || rest == skillFile+"/" || slices.ContainsFunc(g.Files, known))
		}
		if ok {
			return path.Clean(rest), true
		}
	}
	return "", false
}

// inSkill reports whether a path is in one of the skills. If the recording lists the
// skill's files, a file that the agent or a script added to its folder does not count.
func (f *guidanceFilter) inSkill(name string) bool {
	return slices.ContainsFunc(f.guidance, func(g record.Guidance) bool {
		file, ok := skillFileAt(g, name)
		return ok && (g.Files == nil || file == "." || file == skillFile || isPattern(file) ||
			slices.ContainsFunc(g.Files, func(known record.GuidanceFile) bool { return within(known.Path, file) }))
	})
}

// inRules reports whether a file holds the rules. It may hold the project's own too.
func (f *guidanceFilter) inRules(name string) bool {
	return guidance.IsRulesFile(name) && slices.ContainsFunc(f.guidance, func(g record.Guidance) bool { return guidance.Of(g.Kind).InRulesFile })
}

func isPattern(name string) bool { return strings.ContainsAny(name, "*?{$") }

// mayHold reports whether to read or search a path may show the guidance.
func (f *guidanceFilter) mayHold(name string) bool {
	if f.inSkill(name) || f.inRules(name) || f.mayHoldCopy(name) || name == "." || name == "" || within(f.at.workspace, name) {
		return true
	}
	matches := func(file string) bool {
		ok, _ := path.Match(path.Base(name), file)
		return ok
	}
	if folder, _, ok := strings.Cut(name, "*"); ok && inAgentFolder.MatchString(folder) {
		return true
	}
	return agentFolder.MatchString(name) || slices.ContainsFunc(guidance.MainRulesNames, func(file string) bool {
		return matches(file) && f.inRules(file) && f.mayHold(path.Dir(name))
	})
}

var (
	// agentFolder matches a folder in which skills or rules are installed, and inAgentFolder a path below one.
	agentFolder   = regexp.MustCompile(`(?:^|/)(?:skills|` + guidance.FolderPattern + `)$`)
	inAgentFolder = regexp.MustCompile(`(?:^|/)(?:skills|` + guidance.FolderPattern + `)/`)
	// somePath matches a word that may be the path of a page or in a folder.
	somePath = regexp.MustCompile(`[\w.~-]*/[\w./*-]+|[\w-]+\.md\b`)
)

// named reports whether the start of a text has a path of the guidance.
func (f *guidanceFilter) named(text string) bool {
	const size = 64 << 10
	return slices.ContainsFunc(somePath.FindAllString(text[:min(len(text), size)], -1), func(name string) bool { return f.inSkill(name) || f.inRules(name) })
}

// step sets the marks that say how much of the step's output is guidance.
func (f *guidanceFilter) step(a *action.Action, opened []string) {
	switch {
	case a.Tool == transcript.ToolSkill, f.unnamed && len(opened) > 0:
		a.Consults = true
	case len(f.guidance) == 0:
	case a.Tool == transcript.ToolBash:
		f.noteCopies(a)
		f.command(a)
	case a.Tool == transcript.ToolAgent && f.delegated:
		// A subagent that read the guidance may paraphrase it, so its whole report is dropped.
		// Its tool calls are steps of their own, and still count.
		a.Own, f.delegated = new(""), false
	case a.Tool == transcript.ToolAgent:
		f.remove(a, asLines)
	case slices.Contains([]transcript.Tool{transcript.ToolRead, transcript.ToolGrep, transcript.ToolFind, transcript.ToolList}, a.Tool):
		name := f.at.resolve("", a.Path)
		a.Consults = f.inSkill(name) || f.anyOf(opened)
		if !a.Consults && f.mayHold(name) {
			f.remove(a, asLines)
			a.Consults = f.inRules(name) && allRemoved(a)
		}
	}
	if a.Own == nil && f.printsSkill(a.Output) {
		f.remove(a, asLines)
	}
	if a.Consults {
		a.Own = new("")
	}
	f.delegated = f.delegated || a.Subagent && a.Own != nil && len(f.guidance) > 0
}

func (f *guidanceFilter) anyOf(opened []string) bool {
	return slices.ContainsFunc(f.guidance, func(g record.Guidance) bool { return action.HasSkill(opened, g.Name) })
}

func (f *guidanceFilter) command(a *action.Action) {
	shown := notShown
	for i := range a.Calls {
		c := &a.Calls[i]
		files := f.operands(a, c)
		if c.Traits.Has(shell.ReadOnly) && !c.IsEcho() && (len(c.Writes) == 0 || !c.Captured) {
			c.ReadsGuidance = c.ReadsGuidance || len(files) > 0 && !slices.ContainsFunc(files, func(name string) bool { return !f.inSkill(name) && !f.inRules(name) })
			if c.ReadsGuidance && c.Into != nil && c.Into.Traits.Has(shell.ReadOnly) && len(c.Into.Writes) == 0 {
				a.CallOf(c.Into).ReadsGuidance = true
			}
		}
		if f.mayQuote(a, c, files) {
			most := asPieces
			if !c.ReadsGuidance && a.AnyCall(func(c *action.Call) bool { return !c.Traits.Has(shell.ReadOnly) }) {
				most = asLines // a short line from another program would match part of almost any guidance
			}
			shown = max(shown, min(most, formOf(c, files)))
		}
	}
	only := a.AnyCall(func(c *action.Call) bool { return c.ReadsGuidance }) && !a.AnyCall(func(c *action.Call) bool { return !c.ReadsGuidance && !isSilent(c) })
	// A rules file may hold the project's own rules as well, which are told by their lines.
	a.Consults = only && !a.AnyCall(func(c *action.Call) bool { return slices.ContainsFunc(c.Files(), f.inRules) })
	if a.Consults || shown == notShown {
		return
	}
	f.remove(a, shown)
	a.Consults = only && allRemoved(a)
}

// operands returns the paths that a call is given; its folder for a search or listing that is given none.
func (f *guidanceFilter) operands(a *action.Action, c *action.Call) []string {
	files := c.Files()
	if len(files) == 0 && c.Join != "|" && !c.Heredoc && c.Traits.Has(shell.ShowsFileText|shell.ListsFiles) {
		files = []string{"."}
	}
	var paths []string
	for _, file := range files {
		paths = append(paths, f.at.resolve(a.DirOf(c), file))
	}
	return paths
}

// mayQuote reports whether a call may print text of the guidance.
func (f *guidanceFilter) mayQuote(a *action.Action, c *action.Call, files []string) bool {
	switch {
	case !c.Traits.Has(shell.ReadOnly):
		// A program given inline, as with python -c, can print a page as cat does.
		return (c.Heredoc || c.Has("-c|-e", "")) && strings.Contains(a.Command, ".md") && f.named(a.Command)
	case len(c.Writes) > 0 && c.Captured, !c.Traits.Has(shell.ShowsFileText) && !c.Is("sort|cut|uniq"):
		return false
	case c.Is("git") && !slices.Contains(c.Args, "grep"):
		return f.named(c.Text) || f.named(a.Output) // the guidance is in the first commit
	case c.Text == "" || strings.HasPrefix(c.Text, "xargs") || slices.ContainsFunc(files, func(name string) bool { return strings.ContainsAny(name, "${") }):
		// It reads the files that another call finds.
		return f.named(a.Command) || a.AnyCall(func(other *action.Call) bool {
			return other != c && other.Traits.Has(shell.ListsFiles|shell.ExitOneMeansNo) && slices.ContainsFunc(f.operands(a, other), f.mayHold)
		})
	}
	return slices.ContainsFunc(files, f.mayHold)
}

// isSilent reports whether the call neither changes a file nor prints anything of its own.
func isSilent(c *action.Call) bool { return c.Is("cd|true|set") || c.IsEcho() && len(c.Writes) == 0 }

// used returns what the step read of the guidance: a skill's file as NAME/PATH,
// and rules by their name.
func (f *guidanceFilter) used(a *action.Action) []string {
	var used []string
	for _, name := range filesRead(a, f.at) {
		for _, g := range f.guidance {
			if file, ok := skillFileAt(g, name); ok {
				used = append(used, g.Name+"/"+file)
			} else if guidance.Of(g.Kind).InRulesFile && guidance.IsRulesFile(name) {
				used = append(used, g.Name)
			}
		}
	}
	return used
}

// filesRead returns the paths of the files that the step printed, whole or in part.
func filesRead(a *action.Action, at *location) []string {
	if a.Tool == transcript.ToolRead && a.Succeeded() {
		return []string{at.resolve("", a.Path)}
	}
	var names []string
	for _, name := range a.Read {
		names = append(names, at.resolve("", name))
	}
	return names
}
