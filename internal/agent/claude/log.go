package claude

import (
	"cmp"
	"context"

	"github.com/bench/bench/internal/agent/claude/claudestream"
	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// A logRecord is a line of Claude Code's log. Each block of a reply has one.
type logRecord struct {
	Message     claudestream.Message
	IsSidechain bool // the record is from a subagent
}

// observe takes the tokens from the log for a run that was cut off before its result event.
func observe(_ context.Context, l *cli.Launch, o *record.Observed) {
	if o.ExitCode != nil && o.Stop == nil || l.StreamTrace().Usage != nil {
		return
	}
	o.Usage, o.UsageInferred = readLogs(l).Usage, true
}

// readLogs gives the rounds, the model, and the tokens of all conversations.
// Requests outside them, such as for a summary, are not logged.
func readLogs(l *cli.Launch) (o record.Observed) {
	requests := map[string]claudestream.Usage{}
	for _, name := range l.Logs(".claude/projects") { // subagents have files of their own
		whole := cli.ReadLog(l, name, func(r *logRecord) {
			m := r.Message
			if m.ID == "" || m.Synthetic() {
				return
			}
			if _, seen := requests[m.ID]; !seen && !r.IsSidechain {
				transcript.Increment(&o.Rounds)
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
	o.Usage = transcript.KnownUsage(total)
	return o
}
