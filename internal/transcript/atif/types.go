package atif

import (
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

type trajectory struct {
	Schema string `json:"schema_version"`
	Agent  struct {
		Version string `json:"version"`
		Model   string `json:"model_name"`
	} `json:"agent"`
	Steps     []step       `json:"steps"`
	Subagents []trajectory `json:"subagent_trajectories"`
	Continued string       `json:"continued_trajectory_ref"`
	Final     struct {
		Prompt     int64   `json:"total_prompt_tokens"`
		Completion int64   `json:"total_completion_tokens"`
		Cached     int64   `json:"total_cached_tokens"`
		Cost       float64 `json:"total_cost_usd"`
	} `json:"final_metrics"`
	Extra loose.Fields `json:"extra"`
}

type step struct {
	Source   string     `json:"source"`
	Message  loose.Text `json:"message"`
	Time     string     `json:"timestamp"`
	Model    string     `json:"model_name"`
	Copied   bool       `json:"is_copied_context"`
	Requests *uint16    `json:"llm_call_count"`
	Calls    []struct {
		ID        string    `json:"tool_call_id"`
		Name      string    `json:"function_name"`
		Arguments loose.Raw `json:"arguments"`
	} `json:"tool_calls"`
	Observation struct {
		Results []result `json:"results"`
	} `json:"observation"`
	Metrics struct {
		Prompt     int64   `json:"prompt_tokens"` // with the cached ones
		Completion int64   `json:"completion_tokens"`
		Cached     int64   `json:"cached_tokens"`
		Cost       float64 `json:"cost_usd"`
	} `json:"metrics"`
}

type result struct {
	CallID  string     `json:"source_call_id"`
	Content loose.Text `json:"content"`
	Extra   loose.Raw  `json:"extra"`
}

// An export is what bench export adds to a trajectory, for which the
// format has no fields.
type export struct {
	Simulated bool `json:"simulated"`
	record.Stop
	Metrics  record.Metrics  `json:"metrics"`
	Inferred []record.Metric `json:"inferred"`
}
