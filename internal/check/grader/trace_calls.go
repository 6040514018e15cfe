package grader

import (
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// arguments are those of a tool call as the agent gave them, with command, path and skill
// set to the values that bench read from them.
type arguments map[string]any

func argumentsOf(s transcript.Step) arguments {
	args := arguments{}
	for name, value := range gjson.Parse(s.Input).ForEach {
		if name.Str != "" && json.Valid([]byte(value.Raw)) {
			args[name.Str] = json.RawMessage(value.Raw)
		}
	}
	for name, value := range map[string]string{"command": s.Command, "path": s.Path, "skill": s.Skill} {
		if value != "" {
			args[name] = value
		}
	}
	return args
}

// equivalentCalls returns the calls by which another agent would have done what s did.
// Graders look for a "read" of a file and for "mcp call" in "bash"; without
// these, "never read X" would always hold for an agent that reads with cat.
func equivalentCalls(task suites.Task, s transcript.Step) []transcript.Step {
	if s.Tool == transcript.ToolMCP || s.Tool == transcript.ToolOther {
		return mcpCommand(task.MCP, s)
	}
	var read []string
	if s.Tool == transcript.ToolBash {
		read = slices.Clone(s.Read)
	}
	if s.Opened != "" {
		file := skillPath(task, s.Opened)
		named := func(name string) bool { return path.Base(path.Dir(name)) == path.Base(path.Dir(file)) }
		if !named(s.Path) && !slices.ContainsFunc(read, named) {
			read = append(read, file)
		}
	}
	var steps []transcript.Step
	for _, name := range read {
		if !path.IsAbs(name) && !strings.HasPrefix(name, "~") {
			name = path.Join(record.Workspace, name) // as the read tools of agents have it
		}
		steps = append(steps, transcript.Step{Tool: transcript.ToolRead, Path: name})
	}
	return steps
}

// skillPath returns the path at which graders expect a skill to be read. That is where the
// task's own files have it, whichever folder this agent installs skills in.
func skillPath(task suites.Task, name string) string {
	for _, file := range task.Files {
		found, _ := skill.Search(file.From)
		for _, main := range found {
			within, err := filepath.Rel(file.From, main)
			if s, _ := skill.Find(context.Background(), main); err == nil && len(s) == 1 && s[0].Name == name {
				return path.Join(record.Workspace, file.To, filepath.ToSlash(within))
			}
		}
	}
	return path.Join(record.Workspace, "skills", name, skill.FileName)
}

// mcpCommand returns an MCP call as the shell command "mcp call S.T". Agents name the tool
// T of the server S as mcp__S__T, mcp_S_T, S_T or S.T.
func mcpCommand(servers []suites.MCPServer, s transcript.Step) []transcript.Step {
	var server, tool string
	for _, name := range []string{s.Name, strings.TrimLeft(strings.TrimPrefix(s.Name, "mcp"), "_.")} {
		for _, candidate := range servers {
			rest, ok := strings.CutPrefix(name, candidate.Name)
			if bare := strings.TrimLeft(rest, "_./"); ok && bare != rest && len(candidate.Name) > len(server) {
				server, tool = candidate.Name, bare
			}
		}
	}
	if server == "" {
		return nil
	}
	command := "mcp call " + server + "." + tool
	for name, value := range gjson.Parse(s.Input).ForEach {
		command += " " + name.Str + "=" + value.Raw
	}
	return []transcript.Step{{Tool: transcript.ToolBash, Command: command}}
}
