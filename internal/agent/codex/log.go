package codex

import (
	"context"
	"os"
	"regexp"

	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/agent/codex/codexstream"
	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// A logRecord is a line of a rollout, Codex's log of one thread.
type logRecord struct {
	Type    string `json:"type"`
	Payload struct {
		loggedCall
		Parent   string            `json:"parent_thread_id"`
		Thread   string            `json:"thread_id"`
		Session  string            `json:"session_id"` // the main thread
		Response string            `json:"response_id"`
		Model    string            `json:"model"`
		Usage    codexstream.Usage `json:"usage"`
		Info     loose.Raw         `json:"info"` // decoded only by observeACP
		State    struct {
			Skills struct {
				Body string `json:"body"`
			} `json:"host_skills"`
		} `json:"state"`
	} `json:"payload"`
}

var skillLine = regexp.MustCompile(`(?m)^- (\S.*?): .*\(file: .*SKILL\.md\)$`)

// observe reads what the stream lacks: the requests, the model, the list
// of skills, some tool calls, and the tokens of subagents or of a run that was cut off.
func observe(_ context.Context, l *cli.Launch, o *record.Observed) {
	readRollouts(l, l.Stderr, o, func(*logRecord) {})
	observeReset(l, o)
}

// readRollouts adds to o what the rollouts and Codex's stderr tell, and hands each
// record to each. It adds nothing, and returns false, unless it can read them to their end.
func readRollouts(l *cli.Launch, stderr *os.File, o *record.Observed, each func(*logRecord)) bool {
	var (
		found  record.Observed
		total  record.Usage
		billed = map[[2]string]bool{} // a subagent's rollout may repeat its parent's
		calls  = newCallFinder(stderr)
		thread string // the main one
	)
	for _, name := range l.Logs(".codex/sessions") {
		subagent := false
		whole := cli.ReadLog(l, name, func(r *logRecord) {
			each(r)
			p := &r.Payload
			request := [2]string{p.Thread, p.Response}
			switch {
			case r.Type == "session_meta":
				subagent = subagent || p.Parent != ""
			case (r.Type == "response_item" || r.Type == "event_msg") && !subagent:
				calls.read(&p.loggedCall)
			case r.Type == "token_usage_record" && (p.Response == "" || !billed[request]):
				billed[request] = true
				total.Add(p.Usage.Split())
				if p.Thread == p.Session {
					transcript.Increment(&found.Rounds)
					found.Model, thread = p.Model, p.Thread
				}
			case r.Type == "world_state" && found.Skills == nil:
				found.Skills = cli.Captures(skillLine, p.State.Skills.Body)
			}
		})
		if !whole {
			return false
		}
	}
	o.Rounds, o.Model, o.Skills, o.Usage = found.Rounds, found.Model, found.Skills, transcript.KnownUsage(total)
	if found.Rounds != nil && l.Getenv("RUST_LOG") == logFilter {
		o.Unshown = calls.finish(thread)
	}
	return true
}

var retryDelay = regexp.MustCompile(` delay=(\d{3,})[.\d]*s .*http_status_code=(\d+)`)

// lastRetry returns the latest retry in stderr, if its wait is 100 seconds or more. Shorter
// ones are left to the stream, which also shows when they are over.
func lastRetry(stderr string) string {
	m := retryDelay.FindStringSubmatch(cli.LastLineWith(printable.WithoutEscapes(stderr), "retrying response stream"))
	if m == nil {
		return ""
	}
	return "HTTP " + m[2] + " from the model's API; try again in " + m[1] + " seconds"
}
