package transcript

import (
	"slices"
	"strings"

	"github.com/bench/bench/record"
)

// MaxOpenCalls bounds the tool calls that wait for their result. Real agents have a
// few dozen at most; past this, the oldest is given up as unfinished.
const MaxOpenCalls = 1024

// A Builder collects what a Decoder reads: it keeps the trace up to date, pairs tool calls
// with their results, and emits each finished step. Its zero value can add up rounds, tokens
// and cost, but emits no steps.
type Builder struct {
	Trace Trace

	emit      func(Step)
	exitCodes map[string]int
	// Commands has the shell commands that the agent's own log gave, by Step.ID, for calls of
	// which the transcript has only a summary.
	Commands map[string]string
	open     []Step
	said     strings.Builder
	// EarlierAnswers has the last words of each earlier turn. See KeepAnswer.
	EarlierAnswers []string
	retries        int // since the model last answered
	// Damaged counts the lines that could not be read whole, and Lost those of them that held
	// part of an event. A decoder gives up any sum that may lack a lost event.
	Damaged, Lost int
}

// Say emits something that the agent said. The last thing said in the main conversation is the
// run's answer.
func (b *Builder) Say(text string, subagent bool) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if !subagent {
		b.Trace.Answer = text
	}
	b.emit(Step{Text: text, Subagent: subagent})
}

// KeepAnswer is called when a turn starts that no user asked for, as after a background
// command ends. That turn may hold the real answer or a mere remark, so its last words are
// added to the answer so far and do not replace it.
func (b *Builder) KeepAnswer() {
	b.Flush()
	if b.Trace.Answer != "" {
		b.EarlierAnswers, b.Trace.Answer = append(b.EarlierAnswers, b.Trace.Answer), ""
	}
}

// joinAnswers makes one answer of the last words of each turn.
func (b *Builder) joinAnswers() {
	b.KeepAnswer()
	b.Trace.Answer, b.EarlierAnswers = strings.Join(slices.Compact(b.EarlierAnswers), "\n\n"), nil
}

// SayPart gathers text that comes in pieces, until Flush or the next tool call.
func (b *Builder) SayPart(text string) {
	if b.said.Len()+len(text) > MaxLine {
		b.Flush()
	}
	b.said.WriteString(text)
}

// Flush emits what SayPart has gathered.
func (b *Builder) Flush() {
	if b.said.Len() > 0 {
		b.Say(b.said.String(), false)
		b.said.Reset()
	}
}

// BeginCall holds a tool call until its result comes. It replaces an open call
// with the same ID.
func (b *Builder) BeginCall(s Step) {
	b.Flush()
	if open := b.OpenCall(s.ID); open != nil {
		*open = s
		return
	}
	if len(b.open) == MaxOpenCalls {
		b.abandon(1)
	}
	b.open = append(b.open, s)
}

// OpenCall returns the call with the given ID that still waits for its result, or nil. The
// pointer is good until the next BeginCall or EndCall.
func (b *Builder) OpenCall(id string) *Step {
	for i := range b.open {
		if b.open[i].ID == id {
			return &b.open[i]
		}
	}
	return nil
}

// EndCall emits a tool call with its result, whether or not it had begun. An exit
// code decides the outcome of any call that was not denied.
func (b *Builder) EndCall(s Step) {
	b.Flush()
	b.open = slices.DeleteFunc(b.open, func(open Step) bool { return open.ID == s.ID })
	if code, ok := b.exitCodes[s.ID]; ok && s.Tool == ToolBash {
		s.ExitCode = new(code)
	}
	if s.ExitCode != nil && s.Outcome != record.Denied {
		s.Outcome = OutcomeOf(*s.ExitCode == 0)
	}
	b.emit(s)
}

// abandon emits the n oldest open calls as unfinished.
func (b *Builder) abandon(n int) {
	for _, s := range b.open[:n] {
		s.Outcome = record.Unfinished
		b.emit(s)
	}
	b.open = slices.Delete(b.open, 0, n)
}

// CountRound counts a model request in the main conversation.
func (b *Builder) CountRound() {
	Increment(&b.Trace.Rounds)
	b.ClearRetry()
}

// Retry notes a provider error that the agent is retrying. A refused login is noted only at
// the third retry in a row, because agents meet the first refusal by refreshing their token.
func (b *Builder) Retry(fault record.Stop) {
	b.retries++
	if fault.Status == record.InfraError && (fault.Cause != record.CauseLogin || b.retries >= 3) {
		b.Trace.Retrying = &fault
	}
}

// ClearRetry notes that the model has answered, so any provider error has passed.
func (b *Builder) ClearRetry() { b.Trace.Retrying, b.retries = nil, 0 }

// AddUsage adds to the tokens. It ignores a count of zero, which is how agents say that they
// do not know.
func (b *Builder) AddUsage(u record.Usage) {
	if u.Total() <= 0 || min(u.Input, u.CacheRead, u.CacheWrite, u.Output) < 0 {
		return
	}
	if b.Trace.Usage == nil {
		b.Trace.Usage = new(record.Usage)
	}
	b.Trace.Usage.Add(u)
}

// SetUsage replaces the tokens with the agent's own total.
func (b *Builder) SetUsage(u record.Usage) {
	b.Trace.Usage = nil
	b.AddUsage(u)
}

// AddCost adds to the cost. It ignores 0, which agents give for a model whose price they lack.
func (b *Builder) AddCost(usd float64) {
	if usd <= 0 {
		return
	}
	if b.Trace.CostUSD == nil {
		b.Trace.CostUSD = new(float64)
	}
	*b.Trace.CostUSD += usd
}

// SetSeconds notes the time that the agent reports. It ignores 0, which means unknown.
func (b *Builder) SetSeconds(seconds float64) {
	if seconds > 0 {
		b.Trace.Seconds = &seconds
	}
}

// Stop says how the run ended.
func (b *Builder) Stop(s record.Stop) {
	b.Flush()
	b.Trace.Stop, b.Trace.Retrying = s, nil
}

// Resume undoes Stop, for a run that goes on after what looked like its end.
func (b *Builder) Resume() { b.Trace.Stop = record.Stop{Status: record.Incomplete} }

// Increment adds one to a count that is nil while unknown.
func Increment(n **int) {
	if *n == nil {
		*n = new(int)
	}
	**n++
}

// OutcomeOf returns the outcome of a call that either succeeded or failed.
func OutcomeOf(succeeded bool) record.Outcome {
	if succeeded {
		return record.Succeeded
	}
	return record.Failed
}
