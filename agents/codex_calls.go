package agents

import (
	"bufio"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/record"
)

// A codexCall is a tool call, its output or its event, as a rollout has them.
type codexCall struct {
	Type      string  `json:"type"`
	CallID    string  `json:"call_id"`
	Name      string  `json:"name"`
	Arguments content `json:"arguments"`
	Script    content `json:"input"`
	Output    content `json:"output"`
	Item      struct {
		Type     string `json:"type"`
		ID       string `json:"id"`
		Kind     string `json:"kind"`
		Status   string `json:"status"`
		ExitCode *int   `json:"exit_code"`
	} `json:"item"`
}

var (
	// codexShownTool matches the use, in a script, of a tool whose calls have events.
	codexShownTool = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\btools\W+(exec_command|apply_patch|update_plan|mcp__|web__)`)
	})
	codexRefusal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("` rejected: |; reject command|^patch rejected") })
)

// codexCalls finds the tool calls of a rollout for which Codex prints no event:
// those that fail or are refused before they start, and those of minor tools.
//
// Some models call every tool from a script. A script stands for the calls that
// it makes, and is a call itself if none has an event or if it ends in an error.
type codexCalls struct {
	failures map[string]bool // the first line of each error that a tool returned
	unshown  []record.UnshownCall

	open   map[string]*codexOpenCall
	shown  int // events so far
	thrown int // of those, failures that end the script that caused them
}

type codexOpenCall struct {
	record.UnshownCall
	shown bool
}

// newCodexCalls reads the tools' errors from stderr. A rollout has their text,
// with nothing to tell it from any other output.
func newCodexCalls(l *launch) *codexCalls {
	c := &codexCalls{failures: map[string]bool{}, unshown: []record.UnshownCall{}, open: map[string]*codexOpenCall{}}
	lines := bufio.NewScanner(from(l.Stderr, 0))
	lines.Buffer(nil, MaxLine)
	for lines.Scan() {
		if _, text, ok := strings.Cut(colours().ReplaceAllString(lines.Text(), ""), " codex_core::tools::router: error="); ok {
			c.failures[text] = true
		}
	}
	return c
}

func (c *codexCalls) read(p *codexCall) {
	switch p.Type {
	case "function_call", "custom_tool_call":
		if len(c.open) == 0 {
			c.thrown = 0 // a script caught them
		}
		c.open[p.CallID] = &codexOpenCall{
			UnshownCall: record.UnshownCall{Name: p.Name, Command: toolCall("", p.Name, rawJSON(p.Arguments)).Command},
			shown:       p.Name == "exec" && codexShownTool().MatchString(string(p.Script)),
		}
	case "item_completed":
		c.event(p)
	case "function_call_output", "custom_tool_call_output":
		if call := c.open[p.CallID]; call != nil {
			delete(c.open, p.CallID)
			c.ended(call, string(p.Output))
		}
	}
}

func (c *codexCalls) event(p *codexCall) {
	item := &p.Item
	printed := []string{"CommandExecution", "FileChange", "McpToolCall", "WebSearch", "CollabAgentToolCall"}
	if !slices.Contains(printed, item.Type) && (item.Type != "SubAgentActivity" || item.Kind != "started") {
		return
	}
	c.shown++
	if call := c.open[item.ID]; call != nil {
		call.shown = true
	} else if item.Status == "failed" && (item.ExitCode == nil || *item.ExitCode < 0) {
		c.thrown++
	}
}

func (c *codexCalls) ended(call *codexOpenCall, output string) {
	first, _, _ := strings.Cut(output, "\n")
	switch {
	case first == "Script failed" && c.thrown > 0:
		c.thrown--
	case first == "Script failed":
		_, reason, _ := strings.Cut(output, "\nScript error:\n")
		reason, _, _ = strings.Cut(reason, "\n")
		call.Error, call.shown = cmp.Or(reason, first), false
	case c.failures[first]:
		call.Error = first
	case call.Name == "exec_command" || call.Name == "update_plan":
		call.shown = true // its event is over only later
	}
	if call.shown {
		return
	}
	call.After, call.Outcome = c.shown, outcome(call.Error == "")
	if codexRefusal().MatchString(call.Error) {
		call.Outcome = record.Denied
	}
	c.unshown = append(c.unshown, call.UnshownCall)
}
