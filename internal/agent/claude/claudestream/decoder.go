// Package claudestream decodes the output of "claude -p --output-format stream-json
// --verbose".
//
// Tokens and cost are taken from the last result event, so a transcript that was cut off
// has none. With "--output-format json" there is only that event, and so no rounds or tool
// calls.
package claudestream

import (
	"cmp"
	"strings"
	"time"

	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// Format describes the claude format to a transcript.Parser.
func Format() transcript.Format {
	return transcript.Format{
		Name: "claude",
		Matches: func(e loose.Fields) bool {
			return e.Is("type", "system") && e.Is("subtype", "init", "api_retry") ||
				e.Is("type", "assistant", "user") && e.Has("message") && !e.Has("parentUuid") ||
				e.Is("type", "result") && (e.Has("subtype") || e.Has("is_error"))
		},
		NewDecoder: func(b *transcript.Builder) transcript.Decoder { return &decoder{Builder: b} },
		BuiltInSkills: []string{
			"batch", "claude-api", "code-review", "dataviz", "debug", "deep-research", "doctor", "fewer-permission-prompts", "loop",
			"plugin-authoring", "run", "run-skill-generator", "simplify", "update-config", "verify", "workflow-authoring",
		},
		Invokes: func(prompt, skill string) bool {
			words := strings.Fields(prompt)
			return len(words) > 0 && words[0] == "/"+skill
		},
		ShellKeepsDir: true,
	}
}

// decoder reads Claude Code's stream-json.
type decoder struct {
	*transcript.Builder
	request    string       // the ID of the latest request in the main conversation
	background bool         // a subagent is at work, and a further result will follow
	shells     bool         // a command runs in the background, and may never end
	result     *record.Stop // the stop of the latest result event, if no request has followed it
	started    bool         // there was an init event, which --output-format json does not give
	anyTask    bool         // something has run in the background
	answers    []string     // the results of the user's latest turn, and of the turns that followed unasked
	results    int
	denied     int
	fault      string  // the kind of the latest API error
	faultTime  string  // and when it came
	resetsAt   float64 // of a usage limit that was hit, in Unix seconds
}

func (d *decoder) Decode(line []byte) error {
	var e Event
	if err := loose.Unmarshal(line, &e); err != nil {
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

func (d *decoder) system(e *Event) {
	switch e.Subtype {
	case "init":
		d.Trace.Workspace, d.Trace.Model, d.Trace.Version, d.Trace.Skills = e.Cwd, e.Model, e.Version, e.Skills
		d.started, d.Trace.Waiting = true, false
		d.Resume()
	case "api_retry":
		d.Retry(e.Retry())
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

// Retry returns the provider error in an api_retry event.
func (e *Event) Retry() record.Stop {
	fault := ending.FromRetry(ending.DescribeHTTP(string(e.Error), e.RetryStatus), e.RetryStatus)
	fault.RetryAfter = e.RetryDelay / 1000
	return fault
}

func (d *decoder) assistant(e *Event) error {
	blocks, err := e.Message.blocks()
	if err != nil {
		return err
	}
	subagent := e.Parent != ""
	if e.Message.Synthetic() {
		d.fault, d.faultTime = string(e.Error), e.Time
		return nil
	}
	d.ClearRetry()
	if !subagent && (e.Message.ID != d.request || e.Message.ID == "") {
		d.request, d.result = e.Message.ID, nil
		d.CountRound()
		d.AddUsage(record.Usage(e.Message.Usage))
		d.Trace.Model = cmp.Or(d.Trace.Model, e.Message.Model)
	}
	for _, b := range blocks {
		switch b.Type {
		case "text":
			d.Say(b.Text, subagent)
		case "tool_use":
			call := transcript.NewCall(b.ID, b.Name, b.Input)
			call.Subagent = subagent
			d.BeginCall(call)
		}
	}
	return nil
}

func (d *decoder) user(e *Event) error {
	blocks, err := e.Message.blocks()
	for _, b := range blocks {
		call := d.OpenCall(b.CallID)
		if err != nil || b.Type != "tool_result" || call == nil {
			continue
		}
		call.Output, call.Outcome = string(b.Content), transcript.OutcomeOf(!b.IsError)
		switch {
		case !b.IsError:
		case e.rejected(b.CallID), strings.HasPrefix(call.Output, "Claude requested permissions"):
			call.Outcome = record.Denied
			d.denied++
		case call.Tool == transcript.ToolBash:
			call.ExitCode, _ = transcript.NumberAfter(call.Output, "Exit code ")
		}
		d.EndCall(*call)
	}
	return err
}

func (d *decoder) conclude(e *Event) {
	d.SetUsage(e.total())
	d.Trace.Accuracy.Calls = transcript.Exact
	if !d.started && d.Trace.Rounds == nil && e.Turns > 1 { // --output-format json prints the result alone
		d.Trace.Accuracy.Calls = transcript.Absent
	}
	d.Trace.CostUSD, d.Trace.Seconds = nil, nil
	d.AddCost(e.Cost)
	// Each result has the tokens and cost of the whole run, but only its own turn's time. With
	// several results the run's time is therefore unknown.
	d.results++
	if d.results == 1 {
		d.SetSeconds(e.Duration / 1000)
	}
	d.Trace.Denials = max(d.Trace.Denials, len(e.Denials)-d.denied)
	d.result = new(d.stopOf(e))
	if d.result.Status == record.Completed {
		d.noteAnswer(e)
	}
	if !d.background || e.IsError {
		d.Stop(*d.result)
	}
	d.Trace.Waiting = d.shells && !e.IsError
}

// noteAnswer collects the answer from result events and not from messages, since a turn's
// result can arrive after the next turn has spoken. Earlier releases give no origin, so there
// a turn counts as the user's unless something has run in the background.
func (d *decoder) noteAnswer(e *Event) {
	if kind := e.Origin.Kind; kind == "human" || kind == "" && !d.anyTask {
		d.answers = nil
	}
	if answer := cmp.Or(string(e.Result), d.Trace.Answer); answer != "" {
		d.answers = append(d.answers, answer)
	}
	d.Trace.Answer = ""
}

// stopOf says how a result event ends the run. An API error has the subtype "success", so
// is_error decides.
func (d *decoder) stopOf(e *Event) record.Stop {
	message := string(e.Result)
	for _, text := range e.Errors {
		message += "\n" + string(text)
	}
	switch {
	case e.Subtype == "error_max_turns":
		return ending.For(record.CauseTurns, message)
	case e.Subtype == "error_max_budget_usd":
		return ending.For(record.CauseBudget, message)
	case !e.IsError && cmp.Or(e.Subtype, "success") == "success":
		return record.Stop{Status: record.Completed}
	}
	stop := ending.FromError(cmp.Or(message, e.Subtype), e.APIStatus)
	if stop.Cause == record.CauseCrash {
		stop = ending.For(ending.FromError(d.fault, 0).Cause, stop.Detail)
	}
	if d.resetsAt > 0 && (stop.Cause == record.CauseQuota || stop.Cause == record.CauseRateLimit) {
		stop.Cause = record.CauseQuota
		if now, err := time.Parse(time.RFC3339, d.faultTime); err == nil {
			stop.RetryAfter = max(0, d.resetsAt-float64(now.Unix()))
		}
	}
	return stop
}

func (d *decoder) Finish() {
	d.EarlierAnswers = d.answers
	if d.result != nil {
		d.Stop(*d.result)
		return
	}
	// The run was cut off before its result. The events of single requests have only a
	// placeholder for their output tokens, so the sums are wrong.
	d.Trace.Usage, d.Trace.CostUSD, d.Trace.Seconds = nil, nil, nil
}
