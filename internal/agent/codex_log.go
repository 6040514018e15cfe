package agent

import (
	"context"
	"regexp"
	"sync"

	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/record"
)

// A codexRecord is a line of a rollout, Codex's log of one thread.
type codexRecord struct {
	Type    string `json:"type"`
	Payload struct {
		codexCall
		Parent   string     `json:"parent_thread_id"`
		Thread   string     `json:"thread_id"`
		Session  string     `json:"session_id"` // the main thread
		Response string     `json:"response_id"`
		Model    string     `json:"model"`
		Usage    codexUsage `json:"usage"`
		State    struct {
			Skills struct {
				Body string `json:"body"`
			} `json:"host_skills"`
		} `json:"state"`
	} `json:"payload"`
}

var codexSkillLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^- (\S.*?): .*\(file: .*SKILL\.md\)$`)
})

// observeCodex reads what the stream lacks: the requests, the model, the list
// of skills, some tool calls, and the tokens of subagents or of a run that was cut off.
func observeCodex(_ context.Context, l *launch, o *record.Observed) {
	var (
		found  record.Observed
		total  record.Usage
		billed = map[[2]string]bool{} // a subagent's rollout may repeat its parent's
		calls  = newCodexCalls(l)
		thread string // the main one
	)
	for _, name := range l.logs(".codex/sessions") {
		subagent := false
		whole := readLog(l, name, func(r *codexRecord) {
			p := &r.Payload
			request := [2]string{p.Thread, p.Response}
			switch {
			case r.Type == "session_meta":
				subagent = subagent || p.Parent != ""
			case (r.Type == "response_item" || r.Type == "event_msg") && !subagent:
				calls.read(&p.codexCall)
			case r.Type == "token_usage_record" && (p.Response == "" || !billed[request]):
				billed[request] = true
				total.Add(p.Usage.usage())
				if p.Thread == p.Session {
					count(&found.Rounds)
					found.Model, thread = p.Model, p.Thread
				}
			case r.Type == "world_state" && found.Skills == nil:
				found.Skills = captures(codexSkillLine(), p.State.Skills.Body)
			}
		})
		if !whole {
			return
		}
	}
	o.Rounds, o.Model, o.Skills, o.Usage = found.Rounds, found.Model, found.Skills, known(total)
	if found.Rounds != nil && l.getenv("RUST_LOG") == codexLogFilter {
		o.Unshown = calls.finish(thread)
	}
}

var codexDelay = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` delay=(\d{3,})[.\d]*s .*http_status_code=(\d+)`) })

// codexRetry tells of a retry only if the wait is long. The stream has the
// others, and also shows when they are over.
func codexRetry(stderr string) string {
	m := codexDelay().FindStringSubmatch(lastLineWith(printable.WithoutEscapes(stderr), "retrying response stream"))
	if m == nil {
		return ""
	}
	return "HTTP " + m[2] + " from the model's API; try again in " + m[1] + " seconds"
}

// captures returns the first group of each match, or nil.
func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, m := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, m[1])
	}
	return found
}
