package check

import (
	"slices"
	"strings"

	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/record"
)

// runKind is a shell command that grades the workspace. Package grader runs it.
var runKind = kind{
	key:     "run",
	field:   func(c record.Check) any { return c.Run },
	inspect: func(c record.Check, ws Workspace) record.CheckResult { return ws.Grade(c.Run) },
	wants:   func(c record.Check) []string { return grepTexts(c.Run) },
	needs:   searchesTraceForSkill,
}

// searchesTraceForSkill reports whether the command is one search of the run's
// trace, for a file of the skill.
func searchesTraceForSkill(c record.Check, s skillFiles) bool {
	if !strings.Contains(c.Run, "$RESULTS") || len(shell.Parse(c.Run).Calls) != 1 {
		return false
	}
	return slices.ContainsFunc(searches(c.Run), func(call *shell.Call) bool {
		return mustName(strings.ReplaceAll(searchedFor(call), `\|`, "|"), s.hasCommand)
	})
}

// grepTexts returns what a grader's own command searches the workspace for, or compares with.
func grepTexts(command string) []string {
	var texts []string
	for _, c := range searches(command) {
		if !strings.Contains(c.Text, "$RESULTS") {
			texts = append(append(texts, searchedFor(c)), literals(searchedFor(c))...)
		}
	}
	for _, c := range shell.Parse(command).Calls {
		i := slices.IndexFunc(c.Args, func(arg string) bool { return arg == "=" || arg == "-eq" })
		if c.Is("test|[") && i > 0 && i+1 < len(c.Args) {
			texts = append(texts, c.Args[i-1], c.Args[i+1])
		}
	}
	return texts
}

// searches returns the calls of a grader's command that want a text to be found.
func searches(command string) []*shell.Call {
	return slices.DeleteFunc(slices.Clone(shell.Parse(command).Calls), func(c *shell.Call) bool {
		negated := strings.HasPrefix(c.Text, "!") || strings.Contains(command, "! "+c.Text) || c.Has("-v|--invert-match", "efABCm")
		return negated || !c.Is("grep|egrep|fgrep|rg") || searchedFor(c) == ""
	})
}

// searchedFor returns the pattern of a search; "" if it has none.
func searchedFor(c *shell.Call) string {
	if operands := c.Operands("fABCm"); len(operands) > 0 {
		return operands[0]
	}
	return ""
}
