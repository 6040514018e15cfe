package agent

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/transcript"
)

// toolKind translates any agent's name for a tool. One table serves them all,
// since an ATIF file can hold the calls of any agent.
func toolKind(name string) transcript.Tool {
	name = strings.ToLower(name)
	switch name {
	case "bash", "shell", "powershell", "run_shell_command", "run_command", "exec_command", "shell_command",
		"execute_bash", "bash_command", "terminal":
		return transcript.ToolBash
	case "read", "read_file", "read_many_files", "view_file", "view_file_outline", "view_image":
		return transcript.ToolRead
	case "write", "write_file", "write_to_file":
		return transcript.ToolWrite
	case "edit", "multiedit", "notebookedit", "replace", "patch", "apply_patch", "replace_file_content", "multi_replace_file_content":
		return transcript.ToolEdit
	case "grep", "grep_search", "search_file_content":
		return transcript.ToolGrep
	case "glob", "find_by_name":
		return transcript.ToolFind
	case "ls", "list", "list_dir", "list_directory":
		return transcript.ToolList
	case "skill", "activate_skill":
		return transcript.ToolSkill
	case "agent", "task", "invoke_agent", "invoke_subagent", "spawn_agent":
		return transcript.ToolAgent
	case "webfetch", "websearch", "web_fetch", "web_search", "google_web_search", "search_web", "read_url_content":
		return transcript.ToolWeb
	case "call_mcp_tool":
		return transcript.ToolMCP
	}
	if strings.HasPrefix(name, "mcp_") {
		return transcript.ToolMCP
	}
	return transcript.ToolOther
}

// toolCall describes a call from the agent's name for the tool and its arguments.
func toolCall(id, name string, input rawJSON) transcript.Step {
	s := transcript.Step{Tool: toolKind(name), Name: name, ID: id, Input: string(input)}
	switch s.Tool {
	case transcript.ToolBash:
		var args struct {
			Command, CommandLine, Cmd, Keystrokes commandLine
			Cwd, Workdir                          string
			DirPath                               string `json:"dir_path"`
		}
		_ = unmarshal(input, &args) // a model may send any arguments; Input keeps them
		s.Command = string(cmp.Or(args.Command, args.CommandLine, args.Cmd, args.Keystrokes))
		s.Dir = cmp.Or(args.Cwd, args.Workdir, args.DirPath)
	case transcript.ToolSkill:
		s.Skill = arguments(input).text("skill", "name", "command")
	case transcript.ToolRead, transcript.ToolWrite, transcript.ToolEdit, transcript.ToolGrep, transcript.ToolFind, transcript.ToolList:
		args := arguments(input)
		s.Path = args.text("file_path", "filePath", "path", "absolute_path", "notebook_path", "dir_path",
			"AbsolutePath", "TargetFile", "DirectoryPath", "SearchPath", "SearchDirectory")
		if s.Tool == transcript.ToolRead {
			s.Part = partRead(args)
		}
	default:
	}
	return s
}

func arguments(input rawJSON) fields {
	var args fields
	_ = unmarshal(input, &args) // as in toolCall
	return args
}

func partRead(args fields) string {
	var parts []string
	for _, key := range []string{"offset", "limit", "pages", "start_line", "end_line", "StartLine", "EndLine"} {
		if v := string(args[key]); v != "" && v != "null" {
			parts = append(parts, key+"="+v)
		}
	}
	return strings.Join(parts, " ")
}

// argument is the Input of a call for which the stream gives a single value.
func argument[T any](name string, value T) string {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(map[string]T{name: value}) // value came from JSON
	return strings.TrimSpace(text.String())
}

// numberAfter returns the number that follows prefix at the start of text, or
// nil, and what comes after it.
func numberAfter(text, prefix string) (n *int, rest string) {
	after, ok := strings.CutPrefix(text, prefix)
	rest = strings.TrimLeft(after, "-0123456789")
	number, err := strconv.Atoi(after[:len(after)-len(rest)])
	if !ok || err != nil {
		return nil, text
	}
	return &number, rest
}
