package measure

import (
	"hash/maphash"
	"strings"

	"github.com/bench/bench/internal/action"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// maxReads bounds the reads that are remembered between two changes.
const maxReads = 100_000

// A readLog knows which files were read since they could last have changed.
type readLog struct {
	seed  maphash.Seed
	parts map[uint64]map[uint64]bool // hashes of file, then of part
	count int
}

// step reports whether the action read again what had been read.
func (l *readLog) step(a *action.Action, at *location) (repeated bool) {
	if a.Outcome == record.Denied {
		return false
	}
	switch a.Tool {
	case transcript.ToolRead:
		return a.Succeeded() && !a.Subagent && a.Path != "" && l.read(at.resolve("", a.Path), a.Part)
	case transcript.ToolWrite, transcript.ToolEdit:
		l.edit(a, at)
	case transcript.ToolAgent, transcript.ToolMCP:
		l.forgetAll()
	case transcript.ToolBash:
		for i := range a.Calls {
			repeated = l.call(a, &a.Calls[i], at) || repeated
		}
	}
	return repeated
}

func (l *readLog) edit(a *action.Action, at *location) {
	if a.Path == "" || strings.Count(a.Input, `"path"`) > 1 || strings.Contains(a.Input, "*** Begin Patch") {
		l.forgetAll() // a patch may touch several files
	} else {
		l.forget(at.resolve("", a.Path))
	}
}

func (l *readLog) call(a *action.Action, c *action.Call, at *location) (repeated bool) {
	dir := a.DirOf(c)
	if !c.Traits.Has(shell.ReadOnly) && !c.AsksHelp {
		l.forgetAll()
	}
	// Only plain printers such as cat and head count. An agent may run bat twice on a
	// file to try its options, which is no repeated read.
	if c.DidWork() && !a.Subagent && c.Traits.Has(shell.NamedInErrors) && a.Shows(c) {
		for _, file := range c.Files() {
			repeated = l.read(at.resolve(dir, file), partOf(c, file)) || repeated
		}
	}
	for _, file := range c.Writes {
		l.forget(at.resolve(dir, file))
	}
	return repeated
}

// partOf says which part of file a pipeline shows; empty for all of it.
func partOf(c *action.Call, file string) string {
	var part []string
	for next := c.Call; next != nil; next = next.Into {
		if next.Program == "cat" || next.Program == "nl" {
			continue
		}
		part = append(part, next.Program)
		for _, arg := range next.Args {
			if arg != file {
				part = append(part, arg)
			}
		}
	}
	return strings.Join(part, " ")
}

func (l *readLog) read(file, part string) bool {
	if l.parts == nil || l.count >= maxReads {
		l.parts, l.count = map[uint64]map[uint64]bool{}, 0
	}
	key := maphash.String(l.seed, file)
	if l.parts[key] == nil {
		l.parts[key] = map[uint64]bool{}
	}
	parts, this := l.parts[key], maphash.String(l.seed, part)
	seen := parts[this] || parts[maphash.String(l.seed, "")]
	parts[this] = true
	l.count++
	return seen
}

func (l *readLog) forget(file string) { delete(l.parts, maphash.String(l.seed, file)) }

func (l *readLog) forgetAll() { l.parts = nil }
