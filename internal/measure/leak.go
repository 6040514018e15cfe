package measure

import (
	"path"
	"slices"
	"strings"

	"github.com/bench/bench/internal/action"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// Text of at least minLine bytes is unlikely to appear in an output by chance.
const minLine = 24

// A leakWatch looks for signs that a run saw the guidance of another condition.
type leakWatch struct {
	kind        record.FindingKind
	own, others []record.Guidance
	builtIn     []string // the skills that the agent has of its own
	evidence    string
}

func newLeakWatch(e *record.Experiment, condition string) leakWatch {
	w := leakWatch{kind: record.SawOtherGuidance}
	index := slices.Index(e.ConditionNames(), condition)
	if index < 0 {
		return w
	} else if index == 0 {
		w.kind = record.BaselineSawSkill
	}
	w.own = e.Conditions[index].Guidance
	for i, c := range e.Conditions {
		if i != index {
			w.others = append(w.others, c.Guidance...)
		}
	}
	return w
}

// isOthersName reports whether seeing g's name proves a leak. It does not if the condition
// has its own version of that skill, or the agent has a built-in skill of that name.
func (w *leakWatch) isOthersName(g record.Guidance) bool {
	return guidance.Of(g.Kind).Listed && !slices.Contains(w.builtIn, g.Name) &&
		!slices.ContainsFunc(w.own, func(own record.Guidance) bool { return action.SameSkill(own.Name, g.Name) })
}

func (w *leakWatch) step(a *action.Action, opened []string, at *location) {
	for _, g := range w.others {
		if w.evidence != "" || !a.Ended() {
			return
		}
		if w.isOthersName(g) && action.HasSkill(opened, g.Name) {
			w.evidence = a.Describe() + " opened the skill " + evidence.Quote(g.Name)
		} else if w.isOthersName(g) && readsSkill(a, at, g) {
			w.evidence = a.Describe() + " read a file of the skill " + evidence.Quote(g.Name)
		} else if line, ok := listing(a, g.Name); ok && w.isOthersName(g) {
			w.evidence = a.Describe() + " listed " + evidence.Quote(line)
		} else if line, ok := w.passage(a, g); ok {
			w.evidence = a.Describe() + " showed the guidance under test: " + evidence.Quote(line)
		}
	}
}

func (w *leakWatch) finish(t transcript.Trace, prompt string) string {
	for _, g := range w.others {
		switch {
		case w.evidence != "":
		case w.isOthersName(g) && action.HasSkill(t.Skills, g.Name):
			return "the agent's own list of skills has " + evidence.Quote(g.Name)
		case len(g.Text) >= minLine && strings.Contains(prompt, strings.TrimSpace(g.Text)) && countText(w.own, strings.TrimSpace(g.Text)) == 0:
			return "the prompt holds the guidance under test: " + evidence.Quote(g.Text)
		}
	}
	return w.evidence
}

// readsSkill reports whether the action printed one of g's files from where skills are installed.
func readsSkill(a *action.Action, at *location, g record.Guidance) bool {
	if len(g.Files) == 0 || a.Silent || a.AnyCall(func(c *action.Call) bool { return c.QuotesFile() && !c.Certain }) {
		return false
	}
	return slices.ContainsFunc(filesRead(a, at), func(name string) bool {
		_, file, ok := strings.Cut("/"+name, "/skills/"+g.Name+"/")
		return ok && slices.ContainsFunc(g.Files, func(f record.GuidanceFile) bool { return f.Path == file })
	})
}

// listing returns the line in which a listing of files shows the skill.
func listing(a *action.Action, name string) (string, bool) {
	if name == "" || !strings.Contains(a.Output, name) {
		return "", false
	}
	dir, ok := listedDir(a)
	for line := range strings.Lines(a.Output) {
		const longFields = 9 // of ls -l
		fields := strings.Fields(line)
		if !ok || strings.Contains(line, ": ") || len(fields) != 1 && len(fields) != longFields || strings.Contains(fields[0], ":") {
			continue // a message, or a match within a file
		}
		entry := path.Clean(fields[len(fields)-1])
		if !strings.Contains(entry, "/") {
			entry = path.Join(dir, entry)
		}
		entry = "/" + entry
		if strings.HasSuffix(entry, "/"+name+"/"+skillFile) || strings.HasSuffix(entry, "/skills/"+name) {
			return line, true
		}
	}
	return "", false
}

// listedDir reports whether the action prints names of files and no text of
// them, and returns their folder if it has only one.
func listedDir(a *action.Action) (string, bool) {
	if a.Tool != transcript.ToolBash {
		return a.Path, !a.Error && (a.Tool == transcript.ToolList || a.Tool == transcript.ToolFind || a.Tool == transcript.ToolGrep)
	}
	lists := func(c *action.Call) bool {
		return c.Traits.Has(shell.ListsFiles) || c.Traits.Has(shell.ExitOneMeansNo) && c.Has("-l|--files-with-matches", "")
	}
	listers := a.CallsWhere(func(c *action.Call) bool { return c.OK && lists(c) })
	if len(listers) == 0 || a.AnyCall(func(c *action.Call) bool { return c.QuotesFile() && !lists(c) }) {
		return "", false
	}
	if dirs := listers[0].Files(); len(listers) == 1 && len(dirs) == 1 {
		return dirs[0], true
	}
	return "", true
}

// passage returns a line of g if the action read a file named like guidance, and printed
// most of the lines that only g has. Matching the text alone would give false alarms,
// since guidance is often made from a README or from --help, which any condition may read.
func (w *leakWatch) passage(a *action.Action, g record.Guidance) (string, bool) {
	const sample = 20
	if g.Text == "" || a.Silent || a.Help || !a.Succeeded() || !namesGuidance(a.Command+" "+a.Path, g) {
		return "", false
	}
	var shown []string
	tried := 0
	for line := range strings.Lines(g.Text) {
		line = strings.TrimSpace(line)
		if len(line) < minLine || countText(w.own, line) > 0 {
			continue
		}
		if strings.Contains(a.Output, line) {
			shown = append(shown, line)
		}
		tried++
		if tried == sample {
			break
		}
	}
	if 4*len(shown) < 3*tried || len(shown) == 0 {
		return "", false
	}
	return shown[0], true
}

func namesGuidance(text string, g record.Guidance) bool {
	text = strings.ToLower(text)
	if source := strings.ToLower(path.Base(g.Source)); path.Ext(source) == ".md" && strings.Contains(text, source) {
		return true
	}
	return slices.ContainsFunc(append([]string{skillFile}, guidance.MainRulesNames...),
		func(file string) bool { return strings.Contains(text, strings.ToLower(file)) })
}
