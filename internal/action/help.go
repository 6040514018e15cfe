package action

import (
	"path"
	"slices"
	"strings"

	"github.com/bench/bench/internal/shell"
)

func (a *Action) markHelp() {
	for i := range a.Calls {
		c := &a.Calls[i]
		topic, ok := helpTopic(c, a.Output)
		c.AsksHelp = ok
		if ok && !a.Help {
			a.Help, a.Topic = true, strings.Clone(topic)
		}
	}
}

// helpTopic reports whether c asks for help or a manual, and about what.
func helpTopic(c *Call, output string) (string, bool) {
	switch c.Program {
	case "man", "info", "tldr", "help", "whatis", "apropos":
		operands := slices.DeleteFunc(c.Operands("PM"), func(s string) bool { return !isWord(s) })
		if len(operands) == 0 {
			return c.Program, true
		}
		return strings.Join(operands[:min(2, len(operands))], " "), true
	case "test", "[", "command", "type":
		return "", false
	}
	if c.Traits.Has(shell.PrintsArgs) || !asksHelp(c, output) {
		return "", false
	}
	return c.topic(), true
}

func asksHelp(c *Call, output string) bool {
	args := c.Own()
	for i, arg := range args {
		switch {
		case arg == "--" && !isLauncher(c.Program):
			return false
		case i > 0 && c.Traits.Has(shell.ShowsFileText) && (args[i-1] == "-e" || args[i-1] == "--regexp"):
			// a pattern
		case arg == "--help", arg == "-help", arg == "-?", arg == "--usage", arg == "--help-all", strings.HasPrefix(arg, "--help="):
			return true
		case arg == "help" && !c.Traits.Has(shell.NoSubcommands) && (i == 0 || i == 1 && isInterpreter(c.Program)):
			return true
		case c.Traits.Has(shell.DashHIsNotHelp):
		case arg == "-h" && (i == len(args)-1 || strings.HasPrefix(args[i+1], "-")):
			return true
		case len(arg) <= 5 && len(arg) > 1 && arg[0] == '-' && isWord(arg[1:]) && strings.Contains(arg, "h") && showsUsage(output):
			// In "-h NAME" and "-lh" the h may mean anything, so the output decides.
			return true
		}
	}
	return false
}

func showsUsage(output string) bool {
	start := strings.ToLower(output[:min(len(output), 1000)])
	return !strings.HasPrefix(start, "error") && strings.Contains("\n"+start, "\nusage:")
}

// isLauncher reports whether program hands what follows "--" to another program.
func isLauncher(program string) bool {
	return slices.Contains([]string{"cargo", "npm", "pnpm", "yarn", "uv", "dotnet", "bazel", "stack", "cabal"}, program)
}

func isInterpreter(program string) bool {
	return strings.HasPrefix(program, "python") || slices.Contains([]string{"node", "ruby", "perl", "php", "sh", "bash"}, program)
}

// topic names the program, and its subcommand or script if it has one.
func (c *Call) topic() string {
	args := c.Own()
	if len(args) > 0 && (args[0] == "help" || args[0] == "-m") {
		args = args[1:]
	}
	switch {
	case len(args) == 0 || c.Traits.Has(shell.NoSubcommands):
	case isWord(args[0]):
		return c.Program + " " + args[0]
	case isInterpreter(c.Program) && !strings.HasPrefix(args[0], "-"):
		return c.Program + " " + path.Base(args[0])
	}
	return c.Program
}

// isWord reports whether s could be the name of a subcommand.
func isWord(s string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return s != "" && len(s) <= 40 && strings.IndexByte(letters, s[0]) >= 0 && strings.Trim(s, letters+"0123456789-_") == ""
}
