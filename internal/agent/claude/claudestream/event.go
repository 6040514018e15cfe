package claudestream

import (
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// An Event has the fields that are read, of every type of event.
type Event struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	// Parent is the call that started the subagent which this event is from.
	Parent  string     `json:"parent_tool_use_id"`
	Message Message    `json:"message"`
	Time    string     `json:"timestamp"`
	Error   loose.Text `json:"error"`

	Cwd     string   `json:"cwd"`
	Model   string   `json:"model"`
	Version string   `json:"claude_code_version"`
	Skills  []string `json:"skills"`

	Tasks []struct {
		Type string `json:"task_type"`
	} `json:"tasks"`

	RetryStatus int     `json:"error_status"`
	RetryDelay  float64 `json:"retry_delay_ms"`
	RateLimit   struct {
		Status   string  `json:"status"`
		ResetsAt float64 `json:"resetsAt"`
	} `json:"rate_limit_info"`

	ResultMeta []struct {
		ID         string `json:"id"`
		Permission struct {
			Decision string `json:"decision"`
		} `json:"permission_decision"`
	} `json:"tool_result_meta"`

	// Origin says what started the turn that a result ends. It may be empty for a turn that
	// the user started.
	Origin struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	IsError    bool                  `json:"is_error"`
	Result     loose.Text            `json:"result"`
	Errors     []loose.Text          `json:"errors"`
	APIStatus  int                   `json:"api_error_status"`
	Turns      int                   `json:"num_turns"`
	Duration   float64               `json:"duration_ms"`
	Cost       float64               `json:"total_cost_usd"`
	Usage      Usage                 `json:"usage"`
	ModelUsage map[string]modelUsage `json:"modelUsage"`
	Denials    []struct{}            `json:"permission_denials"`
}

// A Message is one reply of the model or of the tools, in the stream and in the log.
type Message struct {
	ID      string    `json:"id"`
	Model   string    `json:"model"`
	Content loose.Raw `json:"content"` // a string, or a list of block
	Usage   Usage     `json:"usage"`
}

// Synthetic reports whether the CLI made the message up, to show an error.
func (m Message) Synthetic() bool { return m.Model == "<synthetic>" }

func (m Message) blocks() ([]block, error) {
	if len(m.Content) == 0 || m.Content[0] != '[' {
		return nil, nil
	}
	var blocks []block
	err := loose.Unmarshal(m.Content, &blocks)
	return blocks, err
}

type block struct {
	Type    string     `json:"type"`
	Text    string     `json:"text"`
	ID      string     `json:"id"`
	Name    string     `json:"name"`
	Input   loose.Raw  `json:"input"`
	CallID  string     `json:"tool_use_id"`
	Content loose.Text `json:"content"`
	IsError bool       `json:"is_error"`
}

// Usage and modelUsage have the fields of record.Usage, so that they convert to it.
type (
	Usage struct {
		Input      int64 `json:"input_tokens"`
		CacheRead  int64 `json:"cache_read_input_tokens"`
		CacheWrite int64 `json:"cache_creation_input_tokens"`
		Output     int64 `json:"output_tokens"`
	}
	modelUsage struct {
		Input      int64 `json:"inputTokens"`
		CacheRead  int64 `json:"cacheReadInputTokens"`
		CacheWrite int64 `json:"cacheCreationInputTokens"`
		Output     int64 `json:"outputTokens"`
	}
)

// total returns the tokens of the whole run from a result event. The usage field leaves out
// subagents, so it is used only for releases that have no modelUsage.
func (e *Event) total() record.Usage {
	if len(e.ModelUsage) == 0 {
		return record.Usage(e.Usage)
	}
	var total record.Usage
	for _, u := range e.ModelUsage {
		total.Add(record.Usage(u))
	}
	return total
}

// rejected reports whether the given call was refused permission.
func (e *Event) rejected(id string) bool {
	for _, meta := range e.ResultMeta {
		if meta.ID == id {
			return meta.Permission.Decision == "reject"
		}
	}
	return false
}
