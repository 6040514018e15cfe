package codex

import (
	"bufio"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
)

// logFilter is the RUST_LOG value that makes Codex log how each tool call ended, and how long
// a retry will wait. The trace_safe events hold no arguments, output or account.
const logFilter = "error,codex_core::responses_retry=warn,codex_otel.trace_safe[{tool_result_seq}]=info"

// A callResult is the end of a tool call, as stderr has it. A rollout does not
// say which calls failed, nor which ones a script made.
type callResult struct {
	id, name string
	failed   bool
	reason   string        // the first line of the error, where stderr has one
	inner    []*callResult // the calls that ended while this script ran
}

// callResults holds the results of the model's own calls by call ID. The results of calls made
// from a script wait in inner, by thread, until the script's own result comes.
type callResults struct {
	direct map[string]*callResult
	inner  map[string][]*callResult
}

var (
	resultLine = regexp.MustCompile(`codex_otel\.trace_safe: .* tool_name=(\S+) tool_namespace=(\S*) call_id=(\S+) .*\bsuccess=(\w+) .* conversation\.id=(\S+)`)
	refusal    = regexp.MustCompile("` rejected: |; reject command|^patch rejected")
)

// readResults reads the results from stderr. It relies on Codex to run a thread's scripts one
// at a time, and to log an error's text just after the result that failed.
func readResults(stderr io.Reader) callResults {
	results := callResults{map[string]*callResult{}, map[string][]*callResult{}}
	var unexplained []*callResult
	lines := bufio.NewScanner(stderr)
	lines.Buffer(nil, transcript.MaxLine)
	for lines.Scan() {
		line := printable.WithoutEscapes(lines.Text())
		if _, reason, ok := strings.Cut(line, " codex_core::tools::router: error="); ok && len(unexplained) > 0 {
			last := len(unexplained) - 1
			unexplained[last].reason, unexplained = reason, unexplained[:last]
		} else if m := resultLine.FindStringSubmatch(line); m != nil {
			r := &callResult{id: m[3], name: toolName(m[2], m[1]), failed: m[4] != "true"}
			results.add(r, m[5])
			if r.failed {
				unexplained = append(unexplained, r)
			}
		}
	}
	return results
}

func (c callResults) add(r *callResult, thread string) {
	if r.fromScript() {
		c.inner[thread] = append(c.inner[thread], r)
		return
	}
	c.direct[r.id] = r
	if r.name == "exec" || r.name == "wait" {
		r.inner, c.inner[thread] = c.inner[thread], nil
	}
}

func (r *callResult) fromScript() bool { return strings.HasPrefix(r.id, "exec-") }

// cancelled reports whether the call was dropped because its script ended first. Codex logs
// only some such calls, so none is counted.
func (r *callResult) cancelled() bool { return r.fromScript() && r.failed && r.reason == "" }

func toolName(namespace, name string) string {
	if strings.HasPrefix(namespace, "mcp__") {
		return namespace + "__" + name
	}
	return name
}

// refusedCommand returns the command that a refusal quotes. Codex has quoted it twice, in
// Rust's debug format.
func (r *callResult) refusedCommand() string {
	text := r.reason
	for range 2 {
		quoted, _ := strconv.QuotedPrefix(text[max(0, strings.IndexByte(text, '"')):])
		text, _ = strconv.Unquote(quoted)
	}
	if command, _, ok := strings.Cut(text, "` rejected: "); ok {
		return loose.ShellScript(strings.TrimPrefix(command, "`"))
	}
	return ""
}
