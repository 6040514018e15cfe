package agent

import (
	"cmp"
	"strings"
	"time"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

func claudeStream() stream {
	return stream{
		name: "claude",
		knows: func(e fields) bool {
			return e.is("type", "system") && e.is("subtype", "init", "api_retry") ||
				e.is("type", "assistant", "user") && e.has("message") && !e.has("parentUuid") ||
				e.is("type", "result") && (e.has("subtype") || e.has("is_error"))
		},
		open: func(f *fold) decoder { return &claudeDecoder{fold: f} },
	}
}

// claudeDecoder reads Claude Code's stream-json.
type claudeDecoder struct {
	*fold
	request    string       // the latest in the main conversation; each of its blocks is an event
	background bool         // a subagent is at work, and a further result will follow
	shells     bool         // a command runs in the background, and may never end
	result     *record.Stop // the latest, if no request has followed it
	started    bool         // there was an init event, which --output-format json does not give
	anyTask    bool         // something has run in the background
	answers    []string     // of the user's latest turn, and of those that followed it unasked
	results    int
	denied     int
	fault      string  // the kind of the latest API error
	faultTime  string  // and when it came
	resetsAt   float64 // of a usage limit that was hit, in Unix seconds
}

func (d *claudeDecoder) event(line []byte) error {
	var e claudeEvent
	if err := unmarshal(line, &e); err != nil {
		return err
	}
	switch e.Type {
	case "system":
		d.system(&e)
	case "assistant":
		return d.assistant(&e)
	case "user":
		return d.user(&e)
	case "rate_limit_event":
		d.resetsAt = 0
		if e.RateLimit.Status == "rejected" {
			d.resetsAt = e.RateLimit.ResetsAt
		}
	case "result":
		d.conclude(&e)
	}
	return nil
}

func (d *claudeDecoder) system(e *claudeEvent) {
	switch e.Subtype {
	case "init":
		d.trace.Workspace, d.trace.Model, d.trace.Version, d.trace.Skills = e.Cwd, e.Model, e.Version, e.Skills
		d.started, d.trace.Waiting = true, false
		d.resume()
	case "api_retry":
		d.retry(e.retried())
	case "task_notification":
		d.anyTask = true
	case "background_tasks_changed":
		d.background, d.shells, d.anyTask = false, false, true
		for _, task := range e.Tasks {
			d.background = d.background || task.Type != "local_bash"
			d.shells = d.shells || task.Type == "local_bash"
		}
	}
}

// retried is the fault in an api_retry event.
func (e *claudeEvent) retried() record.Stop {
	fault := retriedFailure(httpFault(string(e.Error), e.RetryStatus), e.RetryStatus)
	fault.RetryAfter = e.RetryDelay / 1000
	return fault
}

func (d *claudeDecoder) assistant(e *claudeEvent) error {
	blocks, err := e.Message.blocks()
	if err != nil {
		return err
	}
	subagent := e.Parent != ""
	if e.Message.synthetic() {
		d.fault, d.faultTime = string(e.Error), e.Time
		return nil
	}
	d.answered()
	if !subagent && (e.Message.ID != d.request || e.Message.ID == "") {
		d.request, d.result = e.Message.ID, nil
		d.round()
		d.bill(record.Usage(e.Message.Usage))
		d.trace.Model = cmp.Or(d.trace.Model, e.Message.Model)
	}
	for _, b := range blocks {
		switch b.Type {
		case "text":
			d.say(b.Text, subagent)
		case "tool_use":
			call := toolCall(b.ID, b.Name, b.Input)
			call.Subagent = subagent
			d.begin(call)
		}
	}
	return nil
}

func (d *claudeDecoder) user(e *claudeEvent) error {
	blocks, err := e.Message.blocks()
	for _, b := range blocks {
		call := d.pending(b.CallID)
		if err != nil || b.Type != "tool_result" || call == nil {
			continue
		}
		call.Output, call.Outcome = string(b.Content), outcome(!b.IsError)
		switch {
		case !b.IsError:
		case e.rejected(b.CallID), strings.HasPrefix(call.Output, "Claude requested permissions"):
			call.Outcome = record.Denied
			d.denied++
		case call.Tool == transcript.ToolBash:
			call.ExitCode, _ = numberAfter(call.Output, "Exit code ")
		}
		d.end(*call)
	}
	return err
}

func (d *claudeDecoder) conclude(e *claudeEvent) {
	d.billTotal(e.total())
	d.trace.CallsHidden = !d.started && d.trace.Rounds == nil && e.Turns > 1
	d.trace.CostUSD, d.trace.Seconds = nil, nil
	d.charge(e.Cost)
	// Tokens and cost add up from result to result, but time starts again and
	// leaves out the wait between them.
	if d.results++; d.results == 1 {
		d.took(e.Duration / 1000)
	}
	d.trace.Denials = max(d.trace.Denials, len(e.Denials)-d.denied)
	d.result = new(d.stopOf(e))
	if d.result.Status == record.Completed {
		d.noteAnswer(e)
	}
	if !d.background || e.IsError {
		d.stop(*d.result)
	}
	d.trace.Waiting = d.shells && !e.IsError
}

// noteAnswer goes by the results alone, since one can come after the words of the
// next turn. Earlier releases do not say what prompted a turn.
func (d *claudeDecoder) noteAnswer(e *claudeEvent) {
	if kind := e.Origin.Kind; kind == "human" || kind == "" && !d.anyTask {
		d.answers = nil
	}
	if answer := cmp.Or(string(e.Result), d.trace.Answer); answer != "" {
		d.answers = append(d.answers, answer)
	}
	d.trace.Answer = ""
}

// stopOf goes by is_error, since an API failure has the subtype "success".
func (d *claudeDecoder) stopOf(e *claudeEvent) record.Stop {
	message := string(e.Result)
	for _, text := range e.Errors {
		message += "\n" + string(text)
	}
	switch {
	case e.Subtype == "error_max_turns":
		return stopped(record.CauseTurns, message)
	case e.Subtype == "error_max_budget_usd":
		return stopped(record.CauseBudget, message)
	case !e.IsError && cmp.Or(e.Subtype, "success") == "success":
		return record.Stop{Status: record.Completed}
	}
	stop := failure(cmp.Or(message, e.Subtype), e.APIStatus)
	if stop.Cause == record.CauseCrash {
		stop = stopped(failure(d.fault, 0).Cause, stop.Detail)
	}
	if d.resetsAt > 0 && (stop.Cause == record.CauseQuota || stop.Cause == record.CauseRateLimit) {
		stop.Cause = record.CauseQuota
		if now, err := time.Parse(time.RFC3339, d.faultTime); err == nil {
			stop.RetryAfter = max(0, d.resetsAt-float64(now.Unix()))
		}
	}
	return stop
}

func (d *claudeDecoder) finish() {
	d.kept = d.answers
	if d.result != nil {
		d.stop(*d.result)
		return
	}
	// A request's own event has only a placeholder for its output tokens.
	d.trace.Usage, d.trace.CostUSD, d.trace.Seconds = nil, nil, nil
}
