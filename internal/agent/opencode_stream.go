package agent

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

func opencodeStream() stream {
	return stream{
		name: "opencode",
		knows: func(e fields) bool {
			return e.is("type", "step_start", "step_finish", "text", "tool_use") && e.has("part") ||
				e.is("type", "error") && e.has("sessionID", "error")
		},
		open: func(f *fold) decoder {
			f.trace.UsageInferred = true // nothing tells whether it asked for a title too
			return &opencodeDecoder{fold: f}
		},
	}
}

// opencodeDecoder reads opencode run --format json, which has no final event.
type opencodeDecoder struct {
	*fold
	// ifLast is how the run ended, should no further request follow.
	ifLast     *record.Stop
	compacting bool // the next reply is a summary of a conversation that grew too long
	delegated  bool // a subagent ran, whose tokens the stream hides

	step opencodeStep // the request that has started and not finished, if any
	// gap says that a request's step_finish may be lost, and unbilled that one had no tokens.
	gap, unbilled bool
}

// An opencodeStep notes the damage so far at the start or the end of a request.
type opencodeStep struct {
	open          bool
	message       string
	damaged, lost int
}

type opencodePart struct {
	Message string `json:"messageID"`
	Text    string `json:"text"`
	// Synthetic text is opencode's own. With it, it has the model go on after a summary.
	Synthetic bool           `json:"synthetic"`
	Reason    string         `json:"reason"`
	Cost      float64        `json:"cost"`
	Tokens    opencodeTokens `json:"tokens"`
	Tool      string         `json:"tool"`
	CallID    string         `json:"callID"`
	State     struct {
		Status   string  `json:"status"`
		Input    rawJSON `json:"input"`
		Output   string  `json:"output"`
		Error    string  `json:"error"`
		Metadata struct {
			Exit rawJSON `json:"exit"` // null if the command was killed
		} `json:"metadata"`
	} `json:"state"`
}

type opencodeTokens struct {
	Input     int64 `json:"input"`
	Output    int64 `json:"output"`
	Reasoning int64 `json:"reasoning"`
	Cache     struct {
		Read  int64 `json:"read"`
		Write int64 `json:"write"`
	} `json:"cache"`
}

func (t opencodeTokens) usage() record.Usage {
	return record.Usage{Input: t.Input, CacheRead: t.Cache.Read, CacheWrite: t.Cache.Write, Output: t.Output + t.Reasoning}
}

type opencodeError struct {
	Name string `json:"name"`
	Data struct {
		Message string `json:"message"`
		Status  int    `json:"statusCode"`
		Headers fields `json:"responseHeaders"`
	} `json:"data"`
}

func (d *opencodeDecoder) event(line []byte) error {
	var e struct {
		Type  string        `json:"type"`
		Part  opencodePart  `json:"part"`
		Error opencodeError `json:"error"`
	}
	if err := unmarshal(line, &e); err != nil {
		return err
	}
	switch e.Type {
	case "step_start":
		if d.trace.Stop.Status == record.Completed { // as when it summarises the conversation after its answer
			d.keepAnswer()
		}
		d.ifLast = nil
		d.checkGap()
		d.step = opencodeStep{true, e.Part.Message, d.damaged, d.lost}
		d.resume()
	case "text":
		if e.Part.Synthetic {
			d.resume()
		} else {
			d.say(e.Part.Text, false)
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

func (d *opencodeDecoder) tool(p *opencodePart) {
	call := toolCall(p.CallID, p.Tool, p.State.Input)
	// An MCP tool is named SERVER_TOOL; of its own, only those for plans look alike.
	if call.Tool == transcript.ToolOther && strings.Contains(p.Tool, "_") && !strings.HasPrefix(p.Tool, "plan_") {
		call.Tool = transcript.ToolMCP
	}
	call.Output = cmp.Or(p.State.Output, p.State.Error)
	call.Outcome = outcome(p.State.Status == "completed" && p.Tool != "invalid")
	switch exit := string(p.State.Metadata.Exit); {
	case strings.HasPrefix(p.State.Error, "The user rejected permission"):
		call.Outcome, d.ifLast = record.Denied, new(stopped(record.CauseDenied, p.State.Error))
	case strings.HasPrefix(p.State.Error, "The user has specified a rule"):
		call.Outcome = record.Denied
	case call.Tool == transcript.ToolBash && exit == "null":
		call.Outcome = record.Failed
	case call.Tool == transcript.ToolBash && call.Outcome == record.Succeeded:
		call.Outcome = record.Unreported
		call.ExitCode, _ = numberAfter(exit, "")
	}
	d.delegated = d.delegated || call.Tool == transcript.ToolAgent
	d.end(call)
}

// checkGap is called unless the damage, if any, lies between one request's own
// start and finish, where it cannot have been a finish.
func (d *opencodeDecoder) checkGap() {
	d.gap = d.gap || d.lost > d.step.lost || d.step.open && d.damaged > d.step.damaged
}

func (d *opencodeDecoder) finishStep(p *opencodePart) {
	if !d.step.open || d.step.message != p.Message {
		d.checkGap()
	}
	d.step = opencodeStep{damaged: d.damaged, lost: d.lost}
	answered := p.Reason == "stop" || p.Reason == "tool-calls"
	d.unbilled = d.unbilled || answered && p.Tokens.usage().Total() == 0
	d.round()
	d.bill(p.Tokens.usage())
	d.charge(p.Cost)
	switch {
	case d.compacting:
		d.compacting = false
	case p.Reason == "stop":
		d.stop(record.Stop{Status: record.Completed})
	case p.Reason == "length":
		d.ifLast = new(stopped(record.CauseSize, "the reply reached the model's output limit"))
	}
}

func (d *opencodeDecoder) fail(e *opencodeError) {
	stop := failure(cmp.Or(e.Data.Message, e.Name), e.Data.Status)
	if seconds, err := strconv.ParseUint(e.Data.Headers.text("retry-after"), 10, 32); err == nil {
		stop.RetryAfter = float64(seconds)
	}
	switch e.Name {
	case "ContextOverflowError": // it may compact the conversation and go on
		d.compacting, d.ifLast = true, new(stopped(record.CauseSize, stop.Detail))
	case "ProviderAuthError":
		d.stop(stopped(record.CauseLogin, stop.Detail))
	default:
		d.stop(stop)
	}
}

func (d *opencodeDecoder) finish() {
	if d.ifLast != nil && d.trace.Stop.Status == record.Incomplete {
		d.stop(*d.ifLast)
	}
	if d.step.open && d.trace.Stop.Status == record.Incomplete {
		// It was cut off within a request. A call has no event until it is over.
		count(&d.trace.Rounds)
		d.trace.OmitsCalls = true
	}
	if d.checkGap(); d.gap {
		d.trace.Rounds = nil
	}
	if d.gap || d.unbilled || d.delegated {
		d.trace.Usage, d.trace.CostUSD = nil, nil
	}
}
