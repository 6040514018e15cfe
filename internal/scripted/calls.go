package scripted

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/transcript"
)

// A Call is a use of a tool. It is sent as whichever tool the client offers
// for the purpose.
type Call func(Request) toolCall

// A toolCall is a call in one client's terms.
type toolCall struct {
	id, name  string
	namespace string // in the responses protocol
	input     string // JSON, unless freeform
	freeform  bool
}

type object = map[string]any

func encode(v any) string {
	data, _ := json.Marshal(v) // objects of strings and numbers cannot fail
	return string(data)
}

// Tool calls a tool by the client's own name, or "namespace.name", with input as it is.
func Tool(name, input string) Call {
	call := toolCall{name: name, input: input}
	if namespace, name, ok := strings.Cut(name, "."); ok {
		call.namespace, call.name = namespace, name
	}
	return func(Request) toolCall { return call }
}

// offered returns the first of the calls whose tool the client offers.
func offered(r Request, calls ...toolCall) (toolCall, bool) {
	for _, name := range r.Tools {
		for _, call := range calls {
			if call.name == name {
				return call, true
			}
		}
	}
	return calls[0], false
}

func with(name string, input object) toolCall { return toolCall{name: name, input: encode(input)} }

// Freeform calls a tool of Codex's that takes plain text: exec, or apply_patch.
func Freeform(name, input string) Call {
	return func(Request) toolCall { return toolCall{name: name, input: input, freeform: true} }
}

// script is a call of one of Codex's tools from its JavaScript tool.
func script(tool, input string) toolCall {
	return toolCall{name: "exec", input: "text(await tools." + tool + "(" + input + "));", freeform: true}
}

// Shell runs a command.
func Shell(command string) Call {
	return func(r Request) toolCall {
		described, codex := object{"command": command, "description": "Run a command"}, object{"cmd": command}
		call, _ := offered(r, with("bash", described), with("Bash", described), with("run_shell_command", described),
			with("exec_command", codex), script("exec_command", encode(codex)))
		return call
	}
}

// Read reads a file, with cat where the client has no tool for it.
func Read(path string) Call {
	return func(r Request) toolCall {
		input := object{"file_path": path}
		if call, ok := offered(r, with("Read", input), with("read_file", input), with("read", object{pathKey(r): path})); ok {
			return call
		}
		return Shell("cat " + path)(r)
	}
}

// Write makes a file.
func Write(path, text string) Call {
	return func(r Request) toolCall {
		input := object{"file_path": path, "content": text}
		lines := strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n+")
		patch := "*** Begin Patch\n*** Add File: " + path + "\n+" + lines + "\n*** End Patch\n"
		call, _ := offered(r, with("write", object{pathKey(r): path, "content": text}), with("Write", input), with("write_file", input),
			toolCall{name: "apply_patch", input: patch, freeform: true}, script("apply_patch", encode(patch)))
		return call
	}
}

// pathKey tells opencode's read and write tools from bench's, of the same names.
func pathKey(r Request) string {
	if strings.Contains(r.Body, `"filePath"`) {
		return "filePath"
	}
	return "path"
}

// Skill opens a skill: with the client's tool for that, or else by reading the
// file that its list of skills names.
func Skill(name string) Call {
	return func(r Request) toolCall {
		input := object{"name": name}
		if call, ok := offered(r, with("skill", input), with("activate_skill", input), with("Skill", object{"skill": name})); ok {
			return call
		}
		listed := regexp.MustCompile(`[^\s>(]*/` + regexp.QuoteMeta(name) + `/SKILL\.md`).FindString(r.text())
		// Codex shortens a folder to an alias, which it defines as `r0` = `/path`.
		alias, rest, _ := strings.Cut(listed, "/")
		if m := regexp.MustCompile("`" + regexp.QuoteMeta(alias) + "` = `([^`]+)`").FindStringSubmatch(r.text()); m != nil {
			listed = m[1] + "/" + rest
		}
		return Read(cmp.Or(listed, ".agents/skills/"+name+"/SKILL.md"))(r)
	}
}

// MCP calls a server's tool with arguments in JSON.
func MCP(server, tool, arguments string) Call {
	return func(r Request) toolCall {
		name := "mcp__" + server + "__" + tool
		if slices.Contains(r.Tools, "exec_command") {
			return toolCall{namespace: "mcp__" + server, name: tool, input: arguments}
		}
		call, _ := offered(r, toolCall{name: name, input: arguments}, script(name, arguments),
			toolCall{name: "mcp_" + server + "_" + tool, input: arguments}, toolCall{name: server + "_" + tool, input: arguments})
		return call
	}
}

// An answer is a reply in one client's terms.
type answer struct {
	id, model, text string
	calls           []toolCall
	usage           Usage
}

func answerTo(r Request, reply Reply, number int) answer {
	a := answer{id: strconv.Itoa(number), model: r.Model, text: reply.Text, usage: usageOf(r, reply)}
	for i, call := range reply.Calls {
		c := call(r)
		c.id = "call_" + a.id + "_" + strconv.Itoa(i)
		a.calls = append(a.calls, c)
	}
	if len(a.calls) == 0 && !r.Side {
		a.text = strings.TrimSpace(a.text + " " + transcript.ScriptedMark)
	}
	return a
}
