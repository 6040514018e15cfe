package measure

import (
	"path"
	"slices"
	"strings"

	"github.com/bench/bench/internal/agent/formats"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/transcript"
)

// A strayWatch looks for work done outside the workspace. Looking around is not
// work: a listing, or a search that finds nothing, never counts.
type strayWatch struct {
	at *place
	// sealed is set in our own sandbox, where there is nothing of the user's to
	// read, and HOME is as private to the run as /tmp.
	sealed bool
	prompt string // a place that it names is part of the task
	// rivals are the other conditions, whose folders may lie beside the workspace.
	rivals []string

	worked  string // evidence of work elsewhere
	started string // evidence that the shell started elsewhere
	// returned is set once the agent is seen in its workspace, which excuses the start.
	returned bool
}

func (w *strayWatch) evidence() string {
	found := w.worked
	if w.started != "" && !w.returned {
		found = w.started
	}
	if found == "" {
		return ""
	}
	return found + "; the workspace is " + quote(w.at.workspace)
}

func (w *strayWatch) step(a *action) {
	if !strings.HasPrefix(w.at.workspace, "/") || w.worked != "" {
		return
	}
	switch {
	case a.Tool == transcript.ToolBash:
		for i := range a.calls {
			if c := &a.calls[i]; c.works() {
				w.call(a, c)
			}
		}
	case a.Path == "" || !a.succeeded():
	case a.Tool == transcript.ToolWrite || a.Tool == transcript.ToolEdit:
		w.visit(a, "wrote", "", a.Path, above)
	case a.Tool == transcript.ToolRead:
		w.look(a, "", a.Path)
	case a.Tool == transcript.ToolGrep || a.Tool == transcript.ToolFind:
		if !a.emptySearch() {
			w.look(a, "", a.Path)
		}
	}
}

func (w *strayWatch) call(a *action, c *call) {
	dir := a.dirOf(c)
	for _, file := range c.Changes() {
		w.visit(a, "wrote", dir, file, above)
	}
	switch {
	case c.Program == "pwd":
		if dir == "" && !c.Captured && !w.at.moved {
			w.start(a)
		}
	case !c.Traits.Has(shell.Harmless):
		if dir != "" && c.sure {
			w.visit(a, "ran in", dir, ".", elsewhere)
		}
	case c.Traits.Has(shell.Quotes|shell.Lists) && c.Program != "ls" && c.sure && !a.blank:
		if dir != "" && c.Join != "|" {
			w.visit(a, "searched", dir, ".", elsewhere)
		}
		for _, file := range c.Files() {
			w.look(a, dir, file)
		}
	}
}

// look notes that a file was read or a folder searched. A search from above
// counts by what it found first.
func (w *strayWatch) look(a *action, dir, name string) {
	if w.sealed {
		w.zone(dir, name)
		return
	}
	if first, _ := lineAt(a.Output, 0); w.zone(dir, name) == above && within(first, name) {
		dir, name = "", first
	}
	w.visit(a, "read", dir, name, elsewhere)
}

// visit notes that the agent did something at a path, which counts in the
// zones from the given one outwards.
func (w *strayWatch) visit(a *action, did, dir, name string, from zone) {
	if w.zone(dir, name) < from || w.worked != "" {
		return
	}
	name = w.at.resolve(dir, name)
	if !w.allowed(name) {
		w.worked = a.describe() + " " + did + " " + quote(name)
	}
}

func (w *strayWatch) allowed(name string) bool {
	if w.sealed && (within(name, "~") || within(name, sandboxHome)) {
		return !formats.InSharedDir(name)
	}
	return slices.ContainsFunc(strings.Fields(w.prompt), func(word string) bool {
		word = strings.TrimRight(strings.TrimLeft(word, "`'\"("), "`'\").,:;/")
		return len(word) > 1 && within(name, word)
	})
}

func (w *strayWatch) zone(dir, name string) zone {
	relative := !path.IsAbs(name) && !path.IsAbs(dir) && !strings.HasPrefix(name, "~") && !strings.HasPrefix(dir, "~")
	if relative && (w.at.moved || !strings.Contains(dir+name, "..")) {
		return common // at or below the shell's folder, or that folder is not sure
	}
	name = w.at.resolve(dir, name)
	zone := w.at.zone(name)
	if zone == inWorkspace {
		w.returned = true
	} else if slices.ContainsFunc(w.rivals, func(rival string) bool { return within(name, path.Join(path.Dir(w.at.workspace), rival)) }) {
		return elsewhere
	}
	return zone
}

// start reads the answer of a pwd that no cd came before. Other calls of the
// step may print paths too, as "which fd; pwd" does.
func (w *strayWatch) start(a *action) {
	const lines = 20
	for _, line := range strings.SplitN(a.Output[:min(len(a.Output), 8<<10)], "\n", lines) {
		line = strings.TrimSpace(line)
		if !path.IsAbs(line) || a.anyCall(func(c *call) bool { return slices.Contains(c.Args, path.Base(line)) }) {
			continue
		}
		if w.zone("", line) >= above && w.started == "" {
			w.started = a.describe() + " shows the shell in " + quote(line)
		}
		return
	}
}
