// Package atif writes a run in Harbor's Agent Trajectory Interchange Format,
// version 1.8. What the format has no field for goes under its "extra" keys.
package atif

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
	"github.com/bench/bench/report"
)

const version = "ATIF-v1.8"

type trajectory struct {
	Schema    string        `json:"schema_version"`
	Session   string        `json:"session_id,omitempty"`
	ID        string        `json:"trajectory_id,omitempty"`
	Agent     agent         `json:"agent"`
	Notes     string        `json:"notes,omitempty"`
	Steps     []step        `json:"steps"`
	Subagents []*trajectory `json:"subagent_trajectories,omitempty"`
	Final     totals        `json:"final_metrics,omitzero"`
	Extra     struct {
		Bench *outcome `json:"bench"`
	} `json:"extra,omitzero"`
}

type agent struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Model   string `json:"model_name,omitempty"`
}

type totals struct {
	Prompt     *int64   `json:"total_prompt_tokens,omitempty"` // with the cached ones
	Completion *int64   `json:"total_completion_tokens,omitempty"`
	Cached     *int64   `json:"total_cached_tokens,omitempty"`
	CostUSD    *float64 `json:"total_cost_usd,omitempty"`
	Steps      int      `json:"total_steps"`
}

type outcome struct {
	Condition string `json:"condition"`
	Task      string `json:"task"`
	Repeat    int    `json:"repeat"`
	Simulated bool   `json:"simulated"`
	record.Stop
	Passed   *bool                `json:"passed"`
	Metrics  record.Metrics       `json:"metrics"`
	Inferred []record.Metric      `json:"inferred,omitempty"`
	Checks   []record.CheckResult `json:"checks,omitempty"`
	Findings []record.Finding     `json:"findings,omitempty"`
}

type step struct {
	ID          int       `json:"step_id"`
	Time        time.Time `json:"timestamp,omitzero"`
	Source      string    `json:"source"`
	Message     string    `json:"message"`
	Calls       []call    `json:"tool_calls,omitempty"`
	Observation struct {
		Results []result `json:"results"`
	} `json:"observation,omitzero"`
}

type call struct {
	ID        string          `json:"tool_call_id"`
	Name      string          `json:"function_name"`
	Arguments json.RawMessage `json:"arguments"`
}

type result struct {
	CallID  string `json:"source_call_id"`
	Content string `json:"content"`
	Extra   struct {
		Outcome  record.Outcome `json:"outcome,omitempty"`
		ExitCode *int           `json:"exit_code,omitempty"`
		transcript.Marks
	} `json:"extra"`
}

// Write writes one of a report's runs.
func Write(w io.Writer, r *report.Report, run *record.Run) error {
	t, err := convert(r, run)
	if err != nil {
		return fmt.Errorf("%s: run %s cannot be exported: %w", r.Recording.Dir, run.ID, err)
	}
	return render.WriteJSON(w, t)
}
