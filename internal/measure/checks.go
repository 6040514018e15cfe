package measure

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// A checker decides one check from the transcript.
type checker struct {
	record.Check
	command, output *regexp.Regexp // nil where the check has none
	valued          string         // the letters of all Ran flags that take a value
	err             error
	// scored is not set for a check that asks for the guidance, which alone may be met by reading it.
	scored bool

	seen     string // the evidence that what the check names has happened
	nearMiss string
	backlog  backlog // for a Pattern
}

func newChecker(check record.Check, scored bool) *checker {
	k := &checker{Check: check, scored: scored}
	switch {
	case k.Ran != nil:
		k.command, k.output = k.compile("", k.Ran.Args), k.compile("", k.Ran.Output)
		k.valued = k.Ran.Valued
		for _, flag := range k.Ran.Flags {
			k.valued += shell.ValuedLetters(flag)
		}
	case k.Pattern != nil:
		k.command, k.output = k.compile("(?s)", k.Pattern.Command), k.compile("(?is)", k.Pattern.Output)
	default:
		k.output = k.compile("", k.Output+k.Answer)
	}
	return k
}

func (k *checker) compile(flags, source string) *regexp.Regexp {
	if source == "" {
		return nil
	}
	p, err := compilePattern(flags + source)
	if err != nil {
		k.err = err
	}
	return p
}

// said takes in the agent's own words.
func (k *checker) said(text string) {
	if k.Pattern != nil {
		k.backlog.add(k.output, text, len(text))
	}
}

func (k *checker) step(a *action, opened []string) {
	if k.Pattern != nil && a.ended() && !a.Error {
		k.backlog.add(k.output, k.outputOf(a), len(a.Output)+len(a.Input))
	}
	if k.seen == "" && k.err == nil && k.matches(a, opened) {
		k.seen = a.describe() + k.seen
		k.backlog.searchLatest(k.output)
	}
}

// outputOf returns what the step printed that may meet the check.
func (k *checker) outputOf(a *action) string {
	if k.scored {
		return a.OwnOutput()
	}
	return a.Output
}

func (k *checker) matches(a *action, opened []string) bool {
	switch {
	case k.Skill != "" || k.NotSkill != "":
		return hasSkill(opened, k.Skill+k.NotSkill)
	case a.Consults && k.scored && a.Tool != transcript.ToolSkill:
		return false
	case k.Ran != nil:
		return a.anyCall(func(c *call) bool { return k.ran(a, c) })
	case k.Pattern != nil:
		return k.command != nil && a.Tool == transcript.ToolBash && k.command.MatchString(k.workingText(a))
	case k.Output != "":
		echo := len(a.calls) > 0 && !a.anyCall(func(c *call) bool { return !c.isEcho() })
		return a.succeeded() && !a.Help && !echo && k.printed(a)
	case k.Tool != "":
		return a.succeeded() && isTool(a.Step, k.Tool) || a.anyCall(func(c *call) bool { return c.ok && c.callsMCP(k.Tool) })
	case k.NotTool != "":
		return isTool(a.Step, k.NotTool) || a.anyCall(func(c *call) bool { return c.callsMCP(k.NotTool) })
	}
	return false
}

func (k *checker) ran(a *action, c *call) bool {
	if !c.Is(k.Ran.Program) || c.help || c.consults && k.scored {
		return false
	}
	if slices.ContainsFunc(k.Ran.Flags, func(flag string) bool { return !c.Has(flag, k.valued) }) ||
		k.command != nil && !k.command.MatchString(strings.Join(c.Args, " ")) {
		return false
	}
	switch {
	case !c.ok:
		k.nearMiss = a.describe() + " did not succeed"
	case k.output != nil && !k.printed(a):
		k.nearMiss = a.describe() + " printed nothing that matches " + quote(k.Ran.Output)
	default:
		return true
	}
	return false
}

// printed reports whether the output matches, and starts the evidence if so.
func (k *checker) printed(a *action) bool {
	line := findLine(k.output, k.outputOf(a))
	if line != "" {
		k.seen = " printed " + line
	}
	return line != ""
}

// isEcho reports whether the call prints only what the command itself holds.
func (c *call) isEcho() bool {
	return c.Traits.Has(shell.Echoes) || c.Heredoc && c.Traits.Has(shell.Pages)
}

// isTool reports whether the step used a kind of tool, or one of that name.
// Each agent has its own prefix for the tools of an MCP server.
func isTool(s *transcript.Step, name string) bool {
	if strings.EqualFold(string(s.Tool), name) || strings.EqualFold(s.Name, name) {
		return true
	}
	plain := strings.NewReplacer("__", "_", ".", "_", "/", "_")
	return s.Tool == transcript.ToolMCP && strings.HasSuffix("_"+plain.Replace(s.Name), "_"+plain.Replace(name))
}

// callsMCP is isTool for the other way to a server: mcp call SERVER.TOOL, where a
// space may stand for the dot.
func (c *call) callsMCP(name string) bool {
	if !c.Is("mcp") || c.help || len(c.Args) < 2 || c.Args[0] != "call" {
		return false
	}
	tool := c.Args[1]
	if !strings.Contains(tool, ".") && len(c.Args) > 2 {
		tool += "." + c.Args[2]
	}
	return isTool(&transcript.Step{Tool: transcript.ToolMCP, Name: "mcp." + tool}, name)
}

func (k *checker) result(t transcript.Trace) record.CheckResult {
	var missing string
	switch {
	case k.err != nil:
		return record.CheckResult{Name: k.Name, Error: k.err.Error()}
	case t.Accuracy.Calls == transcript.Absent && k.Answer == "":
		return record.CheckResult{Name: k.Name, Error: "the transcript is a result alone, with no tool calls; record it with --output-format stream-json --verbose"}
	case k.NotTool != "" || k.NotSkill != "":
		if k.seen != "" {
			return record.Decided(k.Name, false, "used by "+k.seen)
		}
		return record.Decided(k.Name, true, "no step used "+quote(k.NotTool+k.NotSkill))
	case k.Pattern != nil:
		return k.patternResult()
	case k.Answer != "" && k.Not:
		if k.output.MatchString(t.Answer) {
			return record.Decided(k.Name, false, "the answer has "+findLine(k.output, t.Answer))
		}
		// An agent that says nothing has avoided nothing.
		if strings.TrimSpace(t.Answer) == "" {
			return record.Decided(k.Name, false, "there is no answer")
		}
		return record.Decided(k.Name, true, "the answer does not match "+quote(k.Answer))
	case k.Answer != "":
		k.seen, missing = findLine(k.output, t.Answer), "the answer does not match "+quote(k.Answer)
	case k.Ran != nil:
		missing = fmt.Sprintf("no call of %s", quote(strings.Join(slices.Concat([]string{k.Ran.Program}, k.Ran.Flags, []string{k.Ran.Args}), " ")))
	case k.Output != "":
		missing = "no successful tool call printed " + quote(k.Output)
	default:
		missing = "no step used " + quote(k.Tool+k.Skill)
	}
	if k.seen != "" {
		return record.Decided(k.Name, true, k.seen)
	}
	if k.nearMiss != "" {
		missing = k.nearMiss
	}
	return record.Decided(k.Name, false, missing)
}
