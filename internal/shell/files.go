package shell

import (
	"slices"
	"strings"
)

// Files returns the operands that name files or folders. Where it cannot tell a
// path from a pattern or a flag's value, it leaves the word out.
func (c *Call) Files() []string {
	var names []string
	switch c.Program {
	case "head", "tail":
		names = c.Operands("nc")
	case "sed", "awk":
		names = c.afterPattern("efFv", "-e|-f|--expression")
	case "grep", "egrep", "fgrep":
		names = c.afterPattern("efABCm", "-e|-f|--regexp")
	case "rg":
		names = c.afterPattern("efgtTABCmMErj", "-e|-f|--regexp|--files")
	case "jq", "ag", "ack":
		names = c.afterPattern("", "")
	case "fd", "fdfind":
		names = c.afterPattern("CcdEejoStXx", "")
	case "find":
		names = slices.Clone(c.Args)
		if end := slices.IndexFunc(names, func(arg string) bool { return strings.HasPrefix(arg, "-") }); end >= 0 {
			names = names[:end]
		}
	case "git":
	default:
		names = c.Operands("")
	}
	if c.Stdin != "" {
		names = append(slices.Clip(names), c.Stdin)
	}
	return names
}

// afterPattern returns the operands that follow the pattern, for programs such as grep
// whose first operand is one. If the call has a flag in instead, such as -e, the
// pattern is that flag's value and all operands are returned.
func (c *Call) afterPattern(valued, instead string) []string {
	names := c.Operands(valued)
	for i, arg := range c.own[:max(0, len(c.own)-1)] {
		if len(arg) > 2 && strings.HasPrefix(arg, "--") && !strings.Contains(arg, "=") && arg != "--files" {
			names = slices.DeleteFunc(names, func(name string) bool { return name == c.own[i+1] })
		}
	}
	if len(names) > 0 && !c.Has(instead, valued) {
		names = names[1:]
	}
	return names
}

// Changes returns the files that the call is known to write, make or remove.
func (c *Call) Changes() []string {
	var names []string
	switch c.Program {
	case "cp", "mv", "ln":
		names = c.Operands("")
		names = names[max(0, len(names)-1):]
	case "mkdir", "touch", "rm", "tee":
		names = c.Operands("")
	}
	return slices.Concat(names, c.Writes)
}

// Base returns the folder that the call works in: Dir, or where its -C leads.
func (c *Call) Base() string {
	if slices.Contains([]string{"git", "make", "fd", "fdfind"}, c.Program) {
		if i := slices.Index(c.own, "-C"); i >= 0 && i+1 < len(c.own) {
			return Join(c.Dir, c.own[i+1])
		}
	}
	return c.Dir
}
