package demo

import (
	"regexp"
	"strings"
)

// A hint pairs some arguments of a program with what a text says they do.
type hint struct {
	args  []string // placeholders, such as NAME or <file>, included
	about []string // stems
	// usage marks a whole command line or a subcommand, as against an option.
	usage bool
}

var (
	codeSpan    = regexp.MustCompile("`([^`]+)`")
	placeholder = regexp.MustCompile(`^(?:[A-Z][A-Z_-]*|<[^>]+>\.*)$`)
	// helpEntry is an indented subcommand or option, and any text beside it.
	helpEntry = regexp.MustCompile(`^\s{1,8}(?:-\w, )?(--?\w[\w-]*(?:[ =](?:[A-Z][A-Z_-]*|<[^>]+>))?|[a-z][a-z-]*)\.*(?:\s{2,}(.*))?$`)
)

// guidanceHints finds the program's commands and options in Markdown: in code
// spans, and on lines of their own with a comment beside or above them.
func guidanceHints(program, text string) (hints []hint) {
	above := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		code, about, _ := strings.Cut(strings.TrimPrefix(line, "$ "), " # ")
		if span := codeSpan.FindStringSubmatch(line); span != nil {
			code, about = span[1], codeSpan.ReplaceAllString(line, "")
		} else if about == "" {
			about = above
		}
		switch args := strings.Fields(code); {
		case strings.Contains(code, " ["): // a synopsis, which cannot be run
		case len(args) > 1 && args[0] == program:
			hints = append(hints, hint{args: args[1:], about: stems(about), usage: true})
		case len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && code != line:
			hints = append(hints, hint{args: args, about: stems(about)})
		case line != "" && !strings.HasPrefix(line, "```"):
			above = line
		}
	}
	return hints
}

// helpHints finds the subcommands and options in a program's help. The text on
// each stands beside it, or on the next line.
func helpHints(help string) (hints []hint) {
	lines := strings.Split(help+"\n", "\n")
	for i, line := range lines {
		entry := helpEntry.FindStringSubmatch(line)
		if entry == nil {
			continue
		}
		isOption, about := entry[1][0] == '-', entry[2]
		if about == "" && isOption {
			about = lines[i+1]
		}
		if about != "" {
			args := strings.Fields(strings.Replace(entry[1], "=", " ", 1))
			hints = append(hints, hint{args: args, about: stems(args[0] + " " + about), usage: !isOption})
		}
	}
	return hints
}
