package action

import (
	"path"
	"slices"
	"strings"

	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/printable"
)

const (
	maxErrorLines = 20
	maxErrorLine  = 400 // bytes of a line that are read
)

// An errorLine is a line of output that reads like an error message.
type errorLine struct {
	line    string
	program string // who made it, if the output says
}

// errorLines finds the error messages in the step's output. Each has a colon
// after its first word or two, so the search leaps from colon to colon.
func (a *Action) errorLines() []errorLine {
	var found []errorLine
	for rest := a.Output; len(found) < maxErrorLines; {
		colon := strings.IndexByte(rest, ':')
		if colon < 0 {
			break
		}
		var line string
		line, rest = evidence.LineAt(rest, colon)
		line = line[:min(len(line), maxErrorLine)]
		if strings.HasPrefix(line, "\x1b") {
			line = printable.WithoutEscapes(line)
		}
		head, message, _ := strings.Cut(line, ":")
		if head == "Usage" && len(found) > 0 && found[len(found)-1].program == "" {
			found[len(found)-1].program, _, _ = strings.Cut(strings.TrimSpace(message), " ")
		} else if program, ok := a.authorOf(head, message); ok {
			found = append(found, errorLine{line, program})
		}
	}
	return found
}

// authorOf reports whether the line "head:message" is an error message, and whose.
func (a *Action) authorOf(head, message string) (program string, ok bool) {
	switch head {
	case "error", "Error", "ERROR", "fatal", "panic", "--- FAIL", "Traceback (most recent call last)":
		return "", true
	}
	if name, ok := strings.CutSuffix(head, " error]"); ok && strings.HasPrefix(name, "[") {
		return name[1:], true
	}
	if !strings.HasPrefix(message, " ") {
		return "", false // such as "file:12:text" from a search
	}
	switch name := path.Base(head); {
	case strings.HasPrefix(head, "error[E"):
		return "", true
	case name == "bash" || name == "sh" || name == "zsh" || name == "dash":
		return a.namedByShell(message), soundsFailed(message)
	case a.AnyCall(func(c *Call) bool { return c.Program == name && !isLookup(c.Program) }):
		return name, soundsFailed(message)
	}
	return "", false
}

// isLookup reports whether "not found" is a normal answer of the program, and no error.
func isLookup(program string) bool { return program == "which" || program == "type" }

// namedByShell finds the program in a message such as "line 1: fd: command not found".
func (a *Action) namedByShell(message string) string {
	for part := range strings.SplitSeq(message, ":") {
		name := path.Base(strings.TrimSpace(part))
		if a.AnyCall(func(c *Call) bool { return c.Program == name }) {
			return name
		}
	}
	return ""
}

func soundsFailed(message string) bool {
	message = strings.ToLower(message)
	return !strings.HasPrefix(message, " warning") && !strings.Contains(message, " type: ") && slices.ContainsFunc([]string{
		"no such", "not found", "cannot", "can't", "couldn't", "unable", "invalid", "unrecognized", "unknown", "illegal", "error",
		"denied", "missing", "failed", "a directory", "requires", "unexpected", "not allowed", "not permitted", "***", "is not a",
	}, func(word string) bool { return strings.Contains(message, word) })
}

// names reports whether the message quotes one of the call's arguments.
func (k errorLine) names(c *Call) bool {
	has := func(text string) bool {
		_, after, ok := strings.Cut(k.line, text)
		return ok && (after == "" || strings.IndexByte("' :", after[0]) >= 0)
	}
	return slices.ContainsFunc(c.Args, func(arg string) bool {
		arg, _, _ = strings.Cut(arg, "=")
		return len(arg) > 1 && (has("'"+arg) || has(": "+arg) || arg[0] == '-' && has(" "+arg))
	})
}
