// Package opencodestream decodes the output of "opencode run --format json".
//
// The stream has no model or time. Its tokens are inferred, since it hides the request for
// a title, and unknown if a subagent ran. Package opencode fills these gaps from
// opencode's database.
package opencodestream

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// Format describes the opencode format to a transcript.Parser.
func Format() transcript.Format {
	return transcript.Format{
		Name: "opencode",
		Matches: func(e loose.Fields) bool {
			return e.Is("type", "step_start", "step_finish", "text", "tool_use") && e.Has("part") ||
				e.Is("type", "error") && e.Has("sessionID", "error")
		},
		NewDecoder: func(b *transcript.Builder) transcript.Decoder {
			b.Trace.Accuracy.Usage = transcript.Inferred // the stream does not show the request for a title
			return &decoder{Builder: b}
		},
		BuiltInSkills: []string{"customize-opencode"},
	}
}

// decoder reads opencode run --format json, which has no final event.
type decoder struct {
	*transcript.Builder
	// ifLast is how the run ended if no further request follows.
	ifLast     *record.Stop
	compacting bool // the next reply is a summary of a conversation that grew too long
	delegated  bool // a subagent ran, whose tokens the stream hides

	step request // the request that has started and not finished, if any
	// gap is set if a damaged line may have been a step_finish, and unbilled if a request
	// reported no tokens. Either makes the totals unknown.
	gap, unbilled bool
}

// A request is the latest model request. It keeps the Builder's counts of damaged lines from
// when it started or finished, so that later damage can be noticed.
type request struct {
	open          bool
	message       string
	damaged, lost int
}

type part struct {
	Message string `json:"messageID"`
	Text    string `json:"text"`
	// Synthetic marks text that opencode wrote itself, to make the model go on after a
	// summary.
	Synthetic bool    `json:"synthetic"`
	Reason    string  `json:"reason"`
	Cost      float64 `json:"cost"`
	Tokens    Tokens  `json:"tokens"`
	Tool      string  `json:"tool"`
	CallID    string  `json:"callID"`
	State     struct {
		Status   string    `json:"status"`
		Input    loose.Raw `json:"input"`
		Output   string    `json:"output"`
		Error    string    `json:"error"`
		Metadata struct {
			Exit loose.Raw `json:"exit"` // null if the command was killed
		} `json:"metadata"`
	} `json:"state"`
}

// Tokens is opencode's count of tokens, in its stream and in its database.
type Tokens struct {
	Input     int64 `json:"input"`
	Output    int64 `json:"output"`
	Reasoning int64 `json:"reasoning"`
	Cache     struct {
		Read  int64 `json:"read"`
		Write int64 `json:"write"`
	} `json:"cache"`
}

// Split returns the tokens in parts that do not overlap.
func (t Tokens) Split() record.Usage {
	return record.Usage{Input: t.Input, CacheRead: t.Cache.Read, CacheWrite: t.Cache.Write, Output: t.Output + t.Reasoning}
}

type apiError struct {
	Name string `json:"name"`
	Data struct {
		Message string       `json:"message"`
		Status  int          `json:"statusCode"`
		Headers loose.Fields `json:"responseHeaders"`
	} `json:"data"`
}

func (d *decoder) Decode(line []byte) error {
	var e struct {
		Type  string   `json:"type"`
		Part  part     `json:"part"`
		Error apiError `json:"error"`
	}
	if err := loose.Unmarshal(line, &e); err != nil {
		return err
	}
	switch e.Type {
	case "step_start":
		if d.Trace.Stop.Status == record.Completed { // as when it summarises the conversation after its answer
			d.KeepAnswer()
		}
		d.ifLast = nil
		d.checkGap()
		d.step = request{true, e.Part.Message, d.Damaged, d.Lost}
		d.Resume()
	case "text":
		if e.Part.Synthetic {
			d.Resume()
		} else {
			d.Say(e.Part.Text, false)
		}
	case "tool_use":
		d.tool(&e.Part)
	case "step_finish":
		d.finishStep(&e.Part)
	case "error":
		d.fail(&e.Error)
	}
	return nil
}

func (d *decoder) tool(p *part) {
	call := transcript.NewCall(p.CallID, p.Tool, p.State.Input)
	// An MCP tool is named SERVER_TOOL. Of opencode's own tools, only those for plans have
	// such names.
	if call.Tool == transcript.ToolOther && strings.Contains(p.Tool, "_") && !strings.HasPrefix(p.Tool, "plan_") {
		call.Tool = transcript.ToolMCP
	}
	call.Output = cmp.Or(p.State.Output, p.State.Error)
	call.Outcome = transcript.OutcomeOf(p.State.Status == "completed" && p.Tool != "invalid")
	switch exit := string(p.State.Metadata.Exit); {
	case strings.HasPrefix(p.State.Error, "The user rejected permission"):
		call.Outcome, d.ifLast = record.Denied, new(ending.For(record.CauseDenied, p.State.Error))
	case strings.HasPrefix(p.State.Error, "The user has specified a rule"):
		call.Outcome = record.Denied
	case call.Tool == transcript.ToolBash && exit == "null":
		call.Outcome = record.Failed
	case call.Tool == transcript.ToolBash && call.Outcome == record.Succeeded:
		call.Outcome = record.Unreported
		call.ExitCode, _ = transcript.NumberAfter(exit, "")
	}
	d.delegated = d.delegated || call.Tool == transcript.ToolAgent
	d.EndCall(call)
}

// checkGap records that a damaged line since the last start or finish of a request may have
// been a step_finish, which makes the totals unknown.
func (d *decoder) checkGap() {
	d.gap = d.gap || d.Lost > d.step.lost || d.step.open && d.Damaged > d.step.damaged
}

func (d *decoder) finishStep(p *part) {
	// Damage between a request's own start and finish cannot have been a step_finish.
	if !d.step.open || d.step.message != p.Message {
		d.checkGap()
	}
	d.step = request{damaged: d.Damaged, lost: d.Lost}
	answered := p.Reason == "stop" || p.Reason == "tool-calls"
	d.unbilled = d.unbilled || answered && p.Tokens.Split().Total() == 0
	d.CountRound()
	d.AddUsage(p.Tokens.Split())
	d.AddCost(p.Cost)
	switch {
	case d.compacting:
		d.compacting = false
	case p.Reason == "stop":
		d.Stop(record.Stop{Status: record.Completed})
	case p.Reason == "length":
		d.ifLast = new(ending.For(record.CauseSize, "the reply reached the model's output limit"))
	}
}

func (d *decoder) fail(e *apiError) {
	stop := ending.FromError(cmp.Or(e.Data.Message, e.Name), e.Data.Status)
	if seconds, err := strconv.ParseUint(e.Data.Headers.Text("retry-after"), 10, 32); err == nil {
		stop.RetryAfter = float64(seconds)
	}
	switch e.Name {
	case "ContextOverflowError": // it may compact the conversation and go on
		d.compacting, d.ifLast = true, new(ending.For(record.CauseSize, stop.Detail))
	case "ProviderAuthError":
		d.Stop(ending.For(record.CauseLogin, stop.Detail))
	default:
		d.Stop(stop)
	}
}

func (d *decoder) Finish() {
	if d.ifLast != nil && d.Trace.Stop.Status == record.Incomplete {
		d.Stop(*d.ifLast)
	}
	if d.step.open && d.Trace.Stop.Status == record.Incomplete {
		// The run was cut off within a request. A call has no event until it ends, so one may
		// be missing.
		transcript.Increment(&d.Trace.Rounds)
		d.Trace.Accuracy.Calls = transcript.Inferred
	}
	d.checkGap()
	if d.gap {
		d.Trace.Rounds = nil
	}
	if d.gap || d.unbilled || d.delegated {
		d.Trace.Usage, d.Trace.CostUSD = nil, nil
	}
}
