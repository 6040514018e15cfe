package agent

import (
	"bufio"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/bench/bench/internal/printable"
)

// codexLogFilter has stderr tell how each tool call ended, and how long a retry
// will wait. The trace_safe events hold no arguments, output or account.
const codexLogFilter = "error,codex_core::responses_retry=warn,codex_otel.trace_safe[{tool_result_seq}]=info"

// A codexResult is the end of a tool call, as stderr has it. A rollout does not
// say which calls failed, nor which ones a script made.
type codexResult struct {
	id, name string
	failed   bool
	reason   string         // the first line of the error, where stderr has one
	inner    []*codexResult // the calls that ended while this script ran
}

// codexResults has the results by call, and by thread those that no script has claimed.
type codexResults struct {
	direct map[string]*codexResult
	inner  map[string][]*codexResult
}

var (
	codexResultLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`codex_otel\.trace_safe: .* tool_name=(\S+) tool_namespace=(\S*) call_id=(\S+) .*\bsuccess=(\w+) .* conversation\.id=(\S+)`)
	})
	codexRefusal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("` rejected: |; reject command|^patch rejected") })
)

// readCodexResults relies on Codex to run a thread's scripts one at a time, and
// to log an error just after its result.
func readCodexResults(stderr io.Reader) codexResults {
	results := codexResults{map[string]*codexResult{}, map[string][]*codexResult{}}
	var unexplained []*codexResult
	lines := bufio.NewScanner(stderr)
	lines.Buffer(nil, MaxLine)
	for lines.Scan() {
		line := printable.WithoutEscapes(lines.Text())
		if _, reason, ok := strings.Cut(line, " codex_core::tools::router: error="); ok && len(unexplained) > 0 {
			last := len(unexplained) - 1
			unexplained[last].reason, unexplained = reason, unexplained[:last]
		} else if m := codexResultLine().FindStringSubmatch(line); m != nil {
			r := &codexResult{id: m[3], name: codexToolName(m[2], m[1]), failed: m[4] != "true"}
			results.add(r, m[5])
			if r.failed {
				unexplained = append(unexplained, r)
			}
		}
	}
	return results
}

func (c codexResults) add(r *codexResult, thread string) {
	if r.fromScript() {
		c.inner[thread] = append(c.inner[thread], r)
		return
	}
	c.direct[r.id] = r
	if r.name == "exec" || r.name == "wait" {
		r.inner, c.inner[thread] = c.inner[thread], nil
	}
}

func (r *codexResult) fromScript() bool { return strings.HasPrefix(r.id, "exec-") }

// cancelled reports whether its script ended first. Codex logs only some such calls.
func (r *codexResult) cancelled() bool { return r.fromScript() && r.failed && r.reason == "" }

func codexToolName(namespace, name string) string {
	if strings.HasPrefix(namespace, "mcp__") {
		return namespace + "__" + name
	}
	return name
}

// refusedCommand returns the command that the reason quotes, in two layers of Rust's debug form.
func (r *codexResult) refusedCommand() string {
	text := r.reason
	for range 2 {
		quoted, _ := strconv.QuotedPrefix(text[max(0, strings.IndexByte(text, '"')):])
		text, _ = strconv.Unquote(quoted)
	}
	if command, _, ok := strings.Cut(text, "` rejected: "); ok {
		return unwrap(strings.TrimPrefix(command, "`"))
	}
	return ""
}
