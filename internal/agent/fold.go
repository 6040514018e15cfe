package agent

import (
	"slices"
	"strings"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// maxOpen bounds the tool calls that wait for their result. Real agents have a
// few dozen at most; past this, the oldest is given up as unfinished.
const maxOpen = 1024

// A fold is the state that the events of any format are folded into.
type fold struct {
	trace transcript.Trace

	emit      func(transcript.Step)
	exitCodes map[string]int
	commands  map[string]string // by Step.ID, where the stream has only a summary
	open      []transcript.Step
	said      strings.Builder
	kept      []string // the answers of earlier turns; see keepAnswer
	retries   int      // in a row
	// damaged counts the lines that could not be read whole, and lost those that
	// held a piece of an event. A sum that may lack one is unknown.
	damaged, lost int
}

// say emits something that the agent said. In the main conversation it is the
// answer, until more is said.
func (f *fold) say(text string, subagent bool) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if !subagent {
		f.trace.Answer = text
	}
	f.emit(transcript.Step{Text: text, Subagent: subagent})
}

// keepAnswer starts a turn that no user asked for, as when a background command
// has ended. What is said in it may be a mere remark, or the answer that the agent
// was waiting for, so it adds to the answer and does not replace it.
func (f *fold) keepAnswer() {
	f.flush()
	if f.trace.Answer != "" {
		f.kept, f.trace.Answer = append(f.kept, f.trace.Answer), ""
	}
}

// joinAnswers makes one answer of the last words of each turn.
func (f *fold) joinAnswers() {
	f.keepAnswer()
	f.trace.Answer, f.kept = strings.Join(slices.Compact(f.kept), "\n\n"), nil
}

// sayPart gathers text that comes in pieces, until flush or the next tool call.
func (f *fold) sayPart(text string) {
	if f.said.Len()+len(text) > MaxLine {
		f.flush()
	}
	f.said.WriteString(text)
}

// flush emits what sayPart has gathered.
func (f *fold) flush() {
	if f.said.Len() > 0 {
		f.say(f.said.String(), false)
		f.said.Reset()
	}
}

// begin holds a tool call until its result comes. It replaces an open call
// with the same ID.
func (f *fold) begin(s transcript.Step) {
	f.flush()
	if open := f.pending(s.ID); open != nil {
		*open = s
		return
	}
	if len(f.open) == maxOpen {
		f.abandon(1)
	}
	f.open = append(f.open, s)
}

// pending returns the open call with the given ID, or nil. The pointer is good
// until the next begin or end.
func (f *fold) pending(id string) *transcript.Step {
	for i := range f.open {
		if f.open[i].ID == id {
			return &f.open[i]
		}
	}
	return nil
}

// end emits a tool call with its result, whether or not it had begun. An exit
// code decides the outcome of any call that was not denied.
func (f *fold) end(s transcript.Step) {
	f.flush()
	f.open = slices.DeleteFunc(f.open, func(open transcript.Step) bool { return open.ID == s.ID })
	if code, ok := f.exitCodes[s.ID]; ok && s.Tool == transcript.ToolBash {
		s.ExitCode = new(code)
	}
	if s.ExitCode != nil && s.Outcome != record.Denied {
		s.Outcome = outcome(*s.ExitCode == 0)
	}
	f.emit(s)
}

// abandon emits the n oldest open calls as unfinished.
func (f *fold) abandon(n int) {
	for _, s := range f.open[:n] {
		s.Outcome = record.Unfinished
		f.emit(s)
	}
	f.open = slices.Delete(f.open, 0, n)
}

// round counts a model request in the main conversation.
func (f *fold) round() {
	count(&f.trace.Rounds)
	f.answered()
}

// retry notes a fault that the agent is retrying. A refused login is believed
// only the third time: agents answer the first by refreshing their token.
func (f *fold) retry(fault record.Stop) {
	f.retries++
	if fault.Status == record.InfraError && (fault.Cause != record.CauseLogin || f.retries >= 3) {
		f.trace.Retrying = &fault
	}
}

// answered notes that the model has answered, so any fault has passed.
func (f *fold) answered() { f.trace.Retrying, f.retries = nil, 0 }

// bill adds to the tokens. All zeros is how agents say that they do not know.
func (f *fold) bill(u record.Usage) {
	if u.Total() <= 0 || min(u.Input, u.CacheRead, u.CacheWrite, u.Output) < 0 {
		return
	}
	if f.trace.Usage == nil {
		f.trace.Usage = new(record.Usage)
	}
	f.trace.Usage.Add(u)
}

// billTotal replaces the tokens with the agent's own total.
func (f *fold) billTotal(u record.Usage) {
	f.trace.Usage = nil
	f.bill(u)
}

// charge adds to the cost. Agents give 0 for a model whose price they lack.
func (f *fold) charge(usd float64) {
	if usd <= 0 {
		return
	}
	if f.trace.CostUSD == nil {
		f.trace.CostUSD = new(float64)
	}
	*f.trace.CostUSD += usd
}

// took notes the agent's own figure for its time, which is 0 where it has none.
func (f *fold) took(seconds float64) {
	if seconds > 0 {
		f.trace.Seconds = &seconds
	}
}

// stop says how the run ended.
func (f *fold) stop(s record.Stop) {
	f.flush()
	f.trace.Stop, f.trace.Retrying = s, nil
}

// resume says that the run goes on after what looked like its end.
func (f *fold) resume() { f.trace.Stop = record.Stop{Status: record.Incomplete} }

func count(n **int) {
	if *n == nil {
		*n = new(int)
	}
	**n++
}

func outcome(succeeded bool) record.Outcome {
	if succeeded {
		return record.Succeeded
	}
	return record.Failed
}
