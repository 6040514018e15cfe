package skill

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// A Tool is a built program that guidance teaches.
type Tool struct{ Name, Help string }

// CheckFlags adds a warning for each flag that the guidance gives to the tool
// and that its help lacks.
func (reviews Reviews) CheckFlags(tool Tool) {
	checker := newFlagChecker(tool)
	for _, r := range reviews {
		if r.skill == nil {
			continue
		}
		for page := range r.skill.pages() {
			r.add(page.name, checker.check(page)...)
		}
		r.sort()
	}
}

type flagChecker struct {
	tool  Tool
	known map[string]bool
}

var (
	helpFlag = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[^\w-])(--?)(\[no-?\]-?)?([\w.?][\w-]*)`)
	})
	usedFlag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^--?[A-Za-z][\w-]*`) })
	// commandWord matches a quoted word, an operator that ends a command, or a plain word.
	commandWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[^']*'|"[^"]*"|[|;&()]|[^\s|;&()]+`) })
)

func newFlagChecker(tool Tool) flagChecker {
	c := flagChecker{tool, map[string]bool{"-h": true, "--help": true}}
	for _, m := range helpFlag().FindAllStringSubmatch(tool.Help, -1) {
		c.known[m[1]+m[3]] = true
		if m[2] != "" {
			c.known[m[1]+"no-"+m[3]] = true
		}
	}
	return c
}

func (c flagChecker) check(p page) []Problem {
	var problems []Problem
	seen := map[string]bool{}
	continued := false // the line above was the tool's, and ended in a backslash
	for s := range p.spans() {
		// A flag that stands alone in backticks is taken for the tool's.
		flags, open := c.flagsIn(s, continued || s.kind == inline && strings.HasPrefix(s.text, "-"))
		continued = open && strings.HasSuffix(s.text, `\`)
		for _, flag := range flags {
			if !c.knows(flag) && !seen[flag] {
				seen[flag] = true
				problems = append(problems, warning(s.line, "flag", "%s is not in the help of %s", flag, c.tool.Name))
			}
		}
	}
	return problems
}

// flagsIn returns the flags that a span gives to the tool, and whether the tool's
// command is unfinished at its end. inCommand says that the span starts within such
// a command. It splits the text into words itself, because guidance is full of
// placeholders that a shell parser would refuse.
func (c flagChecker) flagsIn(s span, inCommand bool) (flags []string, open bool) {
	for _, word := range commandWord().FindAllString(s.text, -1) {
		switch flag := usedFlag().FindString(strings.TrimPrefix(word, "[")); {
		case path.Base(word) == c.tool.Name:
			inCommand = true
		case strings.Trim(word, "|;&()#") == "" || word == "--":
			inCommand = false
		case inCommand && flag != "":
			flags = append(flags, flag)
			// After a flag such as -exec comes another program, with flags of its own.
			inCommand = !strings.Contains(flag, "-exec") && !strings.EqualFold(flag, "-x")
		}
	}
	return flags, inCommand
}

func (c flagChecker) knows(flag string) bool {
	switch {
	case c.known[flag]:
		return true
	case strings.HasPrefix(flag, "--"):
		return c.known[flag[1:]] // a Go program's help shows -name, and it accepts --name too
	}
	return c.known[flag[:2]] // a group such as -HI, or a value as in -d2
}
