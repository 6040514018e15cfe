package codex

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// A loggedCall is a tool call, its output or its event, as a rollout has them.
type loggedCall struct {
	Type      string     `json:"type"`
	CallID    string     `json:"call_id"`
	Namespace string     `json:"namespace"`
	Name      string     `json:"name"`
	Arguments loose.Text `json:"arguments"`
	Script    loose.Text `json:"input"`
	Output    loose.Text `json:"output"`
	Item      struct {
		Type    string    `json:"type"`
		ID      string    `json:"id"`
		Kind    string    `json:"kind"`
		Command loose.Raw `json:"command"` // decoded only by observeACP
	} `json:"item"`
}

// printedItems lists the kinds of item that are tool calls in the stream.
var printedItems = []string{"CommandExecution", "FileChange", "McpToolCall", "WebSearch", "CollabAgentToolCall"}

// announcedTool matches the tools for which the stream has an event as soon as the call
// starts.
var announcedTool = regexp.MustCompile(`exec_command|mcp_|wait_agent`)

// A callFinder finds the tool calls in a rollout for which Codex prints no event: those that
// fail or are refused before they start, and those of minor tools. Newer models call every
// tool from a script. The calls that a script makes are counted in its place. The script
// itself counts as a call only if it makes none, or fails with an error of its own.
type callFinder struct {
	results callResults
	unshown []record.UnshownCall

	open    []openCall
	shown   map[string]int // each event's place in the stream, from 1
	said    int            // messages since the last event
	planned bool
	ended   bool // at least one call has ended
}

type openCall struct {
	record.UnshownCall
	id        string
	announced bool
}

func newCallFinder(stderr *os.File) *callFinder {
	return &callFinder{results: readResults(cli.ReadFrom(stderr, 0)), unshown: []record.UnshownCall{}, shown: map[string]int{}}
}

func (c *callFinder) read(p *loggedCall) {
	switch p.Type {
	case "function_call", "custom_tool_call", "tool_search_call":
		name := toolName(p.Namespace, cmp.Or(p.Name, "tool_search"))
		c.open = append(c.open, openCall{
			record.UnshownCall{After: len(c.shown), Said: c.said, Name: name, Command: transcript.NewCall("", name, loose.Raw(p.Arguments)).Command},
			p.CallID, announcedTool.MatchString(name) || name == "exec" && announcedTool.MatchString(string(p.Script)),
		})
	case "item_completed":
		if item := p.Item; slices.Contains(printedItems, item.Type) || item.Type == "SubAgentActivity" && item.Kind == "started" {
			c.shown[item.ID], c.said = len(c.shown)+1, 0
		} else if item.Type == "AgentMessage" {
			c.said++
		}
	case "function_call_output", "custom_tool_call_output", "tool_search_output":
		if i := slices.IndexFunc(c.open, func(call openCall) bool { return call.id == p.CallID }); i >= 0 {
			c.end(c.open[i], string(p.Output))
			c.open, c.ended = slices.Delete(c.open, i, i+1), true
		}
	}
}

// finish returns the calls that the stream lacks, with those still open when the thread ended.
// It returns nil for a release of Codex that logs no results.
func (c *callFinder) finish(thread string) []record.UnshownCall {
	if c.ended && len(c.results.direct) == 0 {
		return nil
	}
	for _, call := range c.open {
		c.end(call, "")
	}
	for _, r := range c.results.inner[thread] {
		c.add(record.UnshownCall{After: len(c.shown), Said: c.said}, r)
	}
	return c.unshown
}

func (c *callFinder) end(call openCall, output string) {
	r := c.results.direct[call.id]
	if r == nil {
		if !call.announced && c.shown[call.id] == 0 {
			call.After, call.Said, call.Outcome = len(c.shown), c.said, record.Unfinished
			c.unshown = append(c.unshown, call.UnshownCall)
		}
		return
	}
	for _, inner := range r.inner {
		if place := c.shown[inner.id]; place > call.After {
			call.After, call.Said = place, 0
		}
		c.add(record.UnshownCall{After: call.After, Said: call.Said}, inner)
	}
	_, thrown, _ := strings.Cut(output, "\nScript error:\n") // empty if Codex cut a long output
	thrown, _, _ = strings.Cut(thrown, "\n")
	if slices.ContainsFunc(r.inner, func(inner *callResult) bool { return inner.failed && (thrown == "" || thrown == inner.reason) }) {
		r.failed = false // the script only passed on the error of one of its calls
	}
	if r.name != "exec" || r.failed || len(r.inner) == 0 && !strings.HasPrefix(output, "Script running") {
		call.After, call.Said, r.reason = len(c.shown), c.said, cmp.Or(thrown, r.reason)
		c.add(call.UnshownCall, r)
	}
}

// add keeps a call, unless the stream has an event for it.
func (c *callFinder) add(call record.UnshownCall, r *callResult) {
	call.Name, call.Outcome = r.name, transcript.OutcomeOf(!r.failed)
	switch {
	case c.shown[r.id] > 0, r.cancelled():
		return
	case r.failed && refusal.MatchString(r.reason):
		call.Outcome, call.Error, call.Command = record.Denied, r.reason, cmp.Or(call.Command, r.refusedCommand())
	case r.failed:
		call.Error = r.reason
	case r.name == "exec_command": // the command is still running, and the stream will show it when it ends
		return
	case r.name == "update_plan" && !c.planned: // the stream has one event for all plans, which stands for the first
		c.planned = true
		return
	}
	c.unshown = append(c.unshown, call)
}
