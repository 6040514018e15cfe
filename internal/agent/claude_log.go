package agent

import (
	"cmp"
	"context"

	"github.com/bench/bench/record"
)

// A claudeRecord is a line of Claude Code's log. Each block of a reply has one.
type claudeRecord struct {
	Message     claudeMessage
	IsSidechain bool // it is a subagent's
}

// observeClaude takes the tokens from the log when no result came to give them.
func observeClaude(_ context.Context, l *launch, o *record.Observed) {
	if o.ExitCode != nil && o.Stop == nil || l.streamTrace().Usage != nil {
		return
	}
	o.Usage, o.UsageInferred = readClaudeLogs(l).Usage, true
}

// readClaudeLogs gives the rounds, the model, and the tokens of all conversations.
// Requests outside them, such as for a summary, are not logged.
func readClaudeLogs(l *launch) (o record.Observed) {
	requests := map[string]claudeUsage{}
	for _, name := range l.logs(".claude/projects") { // subagents have files of their own
		whole := readLog(l, name, func(r *claudeRecord) {
			m := r.Message
			if m.ID == "" || m.synthetic() {
				return
			}
			if _, seen := requests[m.ID]; !seen && !r.IsSidechain {
				count(&o.Rounds)
				o.Model = cmp.Or(o.Model, m.Model)
			}
			requests[m.ID] = m.Usage
		})
		if !whole {
			return record.Observed{}
		}
	}
	var total record.Usage
	for _, u := range requests {
		total.Add(record.Usage(u))
	}
	o.Usage = known(total)
	return o
}
