package check

import (
	"strings"

	"github.com/bench/bench/internal/action"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// toolKind asks that a tool was used with success.
var toolKind = kind{
	key:   "tool",
	field: func(c record.Check) any { return c.Tool },
	watch: func(c record.Check, scored bool) watcher {
		return &toolWatcher{name: c.Tool, wanted: true, scored: scored}
	},
	needs: func(c record.Check, _ skillFiles) bool {
		return strings.EqualFold(c.Tool, string(transcript.ToolSkill)) || c.Tool == "activate_skill"
	},
}

// notToolKind asks that a tool was not even tried.
var notToolKind = kind{
	key:   "not_tool",
	field: func(c record.Check) any { return c.NotTool },
	watch: func(c record.Check, scored bool) watcher { return &toolWatcher{name: c.NotTool, scored: scored} },
}

type toolWatcher struct {
	name           string
	wanted, scored bool
	usedBy         string
}

func (w *toolWatcher) step(s Step) {
	if w.usedBy != "" || s.excluded(w.scored) {
		return
	}
	direct := isTool(s.Step, w.name) && (!w.wanted || s.Succeeded())
	if direct || s.AnyCall(func(c *action.Call) bool { return callsMCP(c, w.name) && (!w.wanted || c.OK) }) {
		w.usedBy = s.Describe()
	}
}

func (w *toolWatcher) result(string) record.CheckResult { return useResult(w.name, w.usedBy, w.wanted) }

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
func callsMCP(c *action.Call, name string) bool {
	if !c.Is("mcp") || c.AsksHelp || len(c.Args) < 2 || c.Args[0] != "call" {
		return false
	}
	tool := c.Args[1]
	if !strings.Contains(tool, ".") && len(c.Args) > 2 {
		tool += "." + c.Args[2]
	}
	return isTool(&transcript.Step{Tool: transcript.ToolMCP, Name: "mcp." + tool}, name)
}
