package transcript

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// ToolNamed translates any agent's name for a tool. One table serves them all,
// since an ATIF file can hold the calls of any agent.
func ToolNamed(name string) Tool {
	name = strings.ToLower(name)
	switch name {
	case "bash", "shell", "powershell", "run_shell_command", "run_command", "exec_command", "shell_command",
		"execute_bash", "bash_command", "terminal":
		return ToolBash
	case "read", "read_file", "read_many_files", "view_file", "view_file_outline", "view_image":
		return ToolRead
	case "write", "write_file", "write_to_file":
		return ToolWrite
	case "edit", "multiedit", "notebookedit", "replace", "patch", "apply_patch", "replace_file_content", "multi_replace_file_content":
		return ToolEdit
	case "grep", "grep_search", "search_file_content":
		return ToolGrep
	case "glob", "find_by_name":
		return ToolFind
	case "ls", "list", "list_dir", "list_directory":
		return ToolList
	case "skill", "activate_skill":
		return ToolSkill
	case "agent", "task", "invoke_agent", "invoke_subagent", "spawn_agent":
		return ToolAgent
	case "webfetch", "websearch", "web_fetch", "web_search", "google_web_search", "search_web", "read_url_content":
		return ToolWeb
	case "call_mcp_tool":
		return ToolMCP
	}
	if strings.HasPrefix(name, "mcp_") {
		return ToolMCP
	}
	return ToolOther
}

// NewCall describes a call from the agent's name for the tool and its arguments.
func NewCall(id, name string, input loose.Raw) Step {
	s := Step{Tool: ToolNamed(name), Name: name, ID: id, Input: string(input)}
	switch s.Tool {
	case ToolBash:
		var args struct {
			Command, CommandLine, Cmd, Keystrokes loose.Command
			Cwd, Workdir                          string
			DirPath                               string `json:"dir_path"`
		}
		_ = loose.Unmarshal(input, &args) // a model may send any arguments; Input keeps them
		s.Command = string(cmp.Or(args.Command, args.CommandLine, args.Cmd, args.Keystrokes))
		s.Dir = cmp.Or(args.Cwd, args.Workdir, args.DirPath)
	case ToolSkill:
		s.Skill = loose.Object(input).Text("skill", "name", "command")
	case ToolRead, ToolWrite, ToolEdit, ToolGrep, ToolFind, ToolList:
		args := loose.Object(input)
		s.Path = args.Text("file_path", "filePath", "path", "absolute_path", "notebook_path", "dir_path",
			"AbsolutePath", "TargetFile", "DirectoryPath", "SearchPath", "SearchDirectory")
		if s.Tool == ToolRead {
			s.Part = partRead(args)
		}
	default:
	}
	return s
}

func partRead(args loose.Fields) string {
	var parts []string
	for _, key := range []string{"offset", "limit", "pages", "start_line", "end_line", "StartLine", "EndLine"} {
		if v := string(args[key]); v != "" && v != "null" {
			parts = append(parts, key+"="+v)
		}
	}
	return strings.Join(parts, " ")
}

// InputOf returns a Step.Input that has one argument, for a format that does not give a call's
// arguments as an object.
func InputOf[T any](name string, value T) string {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(map[string]T{name: value}) // value came from JSON
	return strings.TrimSpace(text.String())
}

// NumberAfter returns the number that follows prefix at the start of text, or
// nil, and what comes after it.
func NumberAfter(text, prefix string) (n *int, rest string) {
	after, ok := strings.CutPrefix(text, prefix)
	rest = strings.TrimLeft(after, "-0123456789")
	number, err := strconv.Atoi(after[:len(after)-len(rest)])
	if !ok || err != nil {
		return nil, text
	}
	return &number, rest
}

// KnownUsage returns nil if u is all zeros, which in a log means unknown and not free.
func KnownUsage(u record.Usage) *record.Usage {
	if u.Total() <= 0 {
		return nil
	}
	return &u
}
