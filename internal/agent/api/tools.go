package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/bench/bench/internal/agent/api/benchstream"
	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/model"
	"github.com/bench/bench/internal/sandbox"
)

const (
	// commandTime is what a command gets unless the model asks for more.
	commandTime = 2 * time.Minute
	// readLines is what a read returns unless the model asks for more.
	readLines = 2000
	// maxRead is larger than maxOutput so that a long skill arrives whole.
	maxOutput, maxRead = 32 << 10, 256 << 10
	// maxArgument is below Linux's limit of 128 KiB for one argument.
	maxArgument = 100_000
)

// A tool acts on a model's arguments. What the model did wrong is a result; an
// error is a fault of the machine, or the end of the context.
type tool func(ctx context.Context, input json.RawMessage) (toolResult, error)

type toolResult struct {
	output   string
	exitCode *int
	failed   bool
}

func refusal(format string, args ...any) (toolResult, error) {
	return toolResult{output: fmt.Sprintf(format, args...), failed: true}, nil
}

// typed makes a tool of a function whose arguments are a struct.
func typed[T any](run func(context.Context, T) (toolResult, error)) tool {
	return func(ctx context.Context, input json.RawMessage) (toolResult, error) {
		var args T
		if err := json.Unmarshal(input, &args); err != nil {
			return refusal("invalid arguments: %v", err)
		}
		return run(ctx, args)
	}
}

func (l *loop) addTool(name, description, schema string, run tool) {
	l.tools[name] = run
	l.request.Tools = append(l.request.Tools, model.Tool{Name: name, Description: description, Schema: json.RawMessage(schema)})
}

func (l *loop) addWorkspaceTools() {
	l.addTool("bash", "Run a shell command. Each call starts in the workspace, and what it starts ends with it.",
		`{"type":"object","required":["command"],"properties":{"command":{"type":"string"},`+
			`"timeout":{"type":"integer","description":"In seconds; 120 by default."}}}`, typed(l.bash))
	l.addTool("read", "Read a text file.",
		`{"type":"object","required":["path"],"properties":{"path":{"type":"string"},`+
			`"offset":{"type":"integer","description":"The first line, from 1."},`+
			`"limit":{"type":"integer","description":"How many lines; 2000 by default."}}}`, typed(l.read))
	l.addTool("write", "Create or replace a file, and the folders above it.",
		`{"type":"object","required":["path","content"],"properties":{"path":{"type":"string"},"content":{"type":"string"}}}`, typed(l.write))
}

// call makes one call, and returns what the model is told of it.
func (l *loop) call(ctx context.Context, c model.Call) (string, error) {
	input := json.RawMessage(cmp.Or(strings.TrimSpace(c.Arguments), "{}"))
	id := cmp.Or(c.ID, "call")
	begun := benchstream.Event{Type: "call", ID: id, Tool: cmp.Or(c.Name, "unnamed"), Input: input}
	if !json.Valid(input) {
		begun.Input, _ = json.Marshal(c.Arguments) // a string cannot fail
	}
	l.emit(begun)
	result, err := refusal("there is no tool named %q", c.Name)
	if run, ok := l.tools[c.Name]; ok {
		result, err = run(ctx, input)
	}
	if err != nil {
		return "", err
	}
	l.emit(benchstream.Event{Type: "tool", ID: id, Output: result.output, ExitCode: result.exitCode, Failed: &result.failed})
	if result.failed && result.exitCode != nil {
		return fmt.Sprintf("%s\nExit code %d", result.output, *result.exitCode), nil
	}
	return cmp.Or(result.output, "(no output)"), nil
}

// BashArgs are the arguments of the bash tool.
type BashArgs struct {
	Command string `json:"command"`
	Timeout int32  `json:"timeout,omitempty"`
}

func (l *loop) bash(ctx context.Context, args BashArgs) (toolResult, error) {
	if !fitsArgument(args.Command) {
		return refusal("give a command of up to %d bytes", maxArgument)
	}
	limit := cmp.Or(time.Duration(max(args.Timeout, 0))*time.Second, commandTime)
	const script = `command -v bash >/dev/null && exec bash -c "$1"; exec sh -c "$1"`
	return l.sh(ctx, limit, clip.EndsBuffer(maxOutput), "", script, args.Command)
}

func fitsArgument(text string) bool {
	return text != "" && len(text) <= maxArgument && !strings.Contains(text, "\x00")
}

// FileArgs are the arguments of the read and write tools.
type FileArgs struct {
	Path    string `json:"path"`
	Content string `json:"content,omitempty"`
	Offset  int32  `json:"offset,omitempty"`
	Limit   int32  `json:"limit,omitempty"`
}

func (l *loop) read(ctx context.Context, args FileArgs) (toolResult, error) {
	first := int(max(args.Offset, 1))
	last := first + cmp.Or(int(max(args.Limit, 0)), readLines) - 1
	const script = `[ -f "$1" ] || { echo "$1: no such file"; exit 1; }
sed -n "$2,$3p;$(($3 + 1)){s/.*/[the file goes on]/p;q;}" <"$1"`
	return l.onFile(ctx, "", script, args.Path, strconv.Itoa(first), strconv.Itoa(last))
}

func (l *loop) write(ctx context.Context, args FileArgs) (toolResult, error) {
	return l.onFile(ctx, args.Content, `mkdir -p -- "$(dirname -- "$1")" && cat >"$1" && echo "Wrote $1"`, args.Path)
}

// onFile runs a file tool in the sandbox like any command, so that a path or a
// link means what it means there.
func (l *loop) onFile(ctx context.Context, stdin, script string, args ...string) (toolResult, error) {
	if !fitsArgument(args[0]) {
		return refusal("give the path of a file")
	}
	result, err := l.sh(ctx, commandTime, clip.EndsBuffer(maxRead), stdin, script, args...)
	result.exitCode = nil
	return result, err
}

func (l *loop) sh(ctx context.Context, limit time.Duration, out *clip.Buffer, stdin, script string, args ...string) (toolResult, error) {
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	code, err := l.Box.Run(timed, sandbox.Command{
		Args: append([]string{"sh", "-c", script, "sh"}, args...), Env: l.Env,
		Stdin: strings.NewReader(stdin), Stdout: out, Stderr: out,
	})
	switch {
	case ctx.Err() != nil:
		return toolResult{}, ctx.Err()
	case errors.Is(timed.Err(), context.DeadlineExceeded):
		return refusal("%s\nStopped after %s", out, limit)
	}
	return toolResult{output: out.String(), exitCode: &code, failed: code != 0}, err
}
