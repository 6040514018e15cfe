package acpstream

import (
	"path"
	"strings"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// adapterTraits says how one ACP agent behaves where the protocol leaves it open. The zero
// value, for an unknown agent, assumes nothing.
type adapterTraits struct {
	updatesEachRound bool // it sends one usage_update for each model request
	updatesFirst     bool // that update comes before the request's calls, not after them
	plansByTool      bool // a plan is a tool call
	failsUnopened    bool // a call may have nothing but an update that it failed
	failsCommands    bool // a command with a non-zero exit code has status "failed"
	lastRoundOnly    bool // its usage covers only the last request
	thoughtsApart    bool // reasoning is in neither its output nor its total
	omitsSide        bool // its usage lacks requests made on the side, such as a model router's
	billsByModel     bool // it may also give each model's usage, which lacks nothing
	costEndsTurn     bool // it gives the cost as each turn ends, and a background task may prompt another
	omitsCalls       bool // some calls have no update
}

func adapterNamed(name string) adapterTraits {
	switch name = strings.ToLower(name); {
	case strings.Contains(name, "claude"):
		return adapterTraits{failsCommands: true, omitsSide: true, billsByModel: true, costEndsTurn: true}
	case path.Base(name) == "codex-acp":
		return adapterTraits{updatesEachRound: true, plansByTool: true, failsCommands: true, omitsSide: true, omitsCalls: true}
	case name == "gemini-cli":
		return adapterTraits{updatesEachRound: true, updatesFirst: true, failsUnopened: true, thoughtsApart: true, omitsSide: true, omitsCalls: true}
	case name == "opencode":
		return adapterTraits{lastRoundOnly: true, omitsSide: true}
	}
	return adapterTraits{}
}

type turnUsage struct {
	InputTokens, OutputTokens, ThoughtTokens int64
	CachedReadTokens, CachedWriteTokens      int64
	TotalTokens                              int64
}

// readUsage adds a turn's tokens, unless they cover only its last request. Each request is
// billed for its whole context, so a turn with calls must have read more tokens than the last
// context holds.
func (d *decoder) readUsage(u *turnUsage) {
	if u == nil || d.adapter.lastRoundOnly || d.calls > 0 && u.TotalTokens-u.OutputTokens-u.ThoughtTokens <= d.context {
		return
	}
	if d.adapter.omitsSide && strings.HasPrefix(d.Trace.Model, "auto") { // a model router made requests that the usage lacks
		return
	}
	if usage, ok := u.parts(d.adapter); ok {
		d.AddUsage(usage)
	}
}

// readModelUsage adds the tokens that Claude's adapter gives for each model, and reports
// whether it gave any.
func (d *decoder) readModelUsage(meta loose.Raw) bool {
	var m struct {
		Quota struct {
			Models []struct {
				Count struct{ InputTokens, CachedInputTokens, CachedWriteTokens, OutputTokens int64 } `json:"token_count"`
			} `json:"model_usage"`
		}
	}
	if !d.adapter.billsByModel || loose.Unmarshal(meta, &m) != nil || len(m.Quota.Models) == 0 {
		return false
	}
	for _, model := range m.Quota.Models {
		c := model.Count
		d.AddUsage(record.Usage{Input: c.InputTokens, CacheRead: c.CachedInputTokens, CacheWrite: c.CachedWriteTokens, Output: c.OutputTokens})
	}
	d.Trace.Accuracy.Usage = transcript.Exact
	return true
}

// parts returns the tokens in parts that do not overlap, and false if they do not add up.
// Agents differ on whether the input includes the cache and the output the reasoning, so the
// total is used to tell.
func (u turnUsage) parts(adapter adapterTraits) (record.Usage, bool) {
	usage := record.Usage{Input: u.InputTokens, CacheRead: u.CachedReadTokens, CacheWrite: u.CachedWriteTokens, Output: u.OutputTokens}
	cache := usage.CacheRead + usage.CacheWrite
	if adapter.thoughtsApart {
		u.TotalTokens += u.ThoughtTokens
	}
	switch u.TotalTokens - usage.Total() {
	case 0:
	case u.ThoughtTokens:
		usage.Output += u.ThoughtTokens
	case -cache:
		usage.Input -= cache
	case u.ThoughtTokens - cache:
		usage.Input, usage.Output = usage.Input-cache, usage.Output+u.ThoughtTokens
	default:
		return usage, false
	}
	return usage, true
}
