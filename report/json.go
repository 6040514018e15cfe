package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/wording"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// Schema is the version of the JSON. Keys may be added within one.
const Schema = 1

// jsonHead is the document but for its runs. It has the same lists for one
// recording as for many, so that one script reads both.
type jsonHead struct {
	Schema      int                    `json:"schema"`
	Simulated   bool                   `json:"simulated"`
	Recordings  []jsonRecording        `json:"recordings"`
	Comparisons []jsonComparison       `json:"comparisons"`
	Summaries   []jsonSummary          `json:"summaries"`
	Findings    []jsonFinding          `json:"findings"`
	Gates       []jsonGate             `json:"gates"`
	Problems    []jsonProblem          `json:"problems"`
	Trigger     *analyze.TriggerResult `json:"trigger,omitempty"`
}

// from names an entry's recording, if there are several.
type from struct {
	Recording string `json:"recording,omitempty"`
}

type jsonRecording struct {
	Recording string                 `json:"recording"`
	Suite     string                 `json:"suite"`
	Kind      record.Kind            `json:"kind"`
	Label     string                 `json:"label,omitempty"`
	Created   time.Time              `json:"created,omitzero"`
	Verdict   string                 `json:"verdict"`
	Simulated bool                   `json:"simulated"`
	Primary   record.Metric          `json:"primary"`
	MinEffect float64                `json:"min_effect"`
	Spent     []expense              `json:"spent"`
	Notes     []string               `json:"notes,omitempty"`
	Trigger   *analyze.TriggerResult `json:"trigger,omitempty"`
}

type (
	jsonComparison struct {
		from
		analyze.Comparison
		Sentence string `json:"sentence"`
		// These three take the place of the comparison's own, and add the words.
		Score   jsonConclusion `json:"score"`
		Effort  jsonConclusion `json:"effort"`
		General jsonGeneral    `json:"general"`
		Notes   []string       `json:"notes,omitempty"`
		Command string         `json:"command,omitempty"` // adds the runs that would settle it
	}
	jsonConclusion struct {
		analyze.Conclusion
		Text string `json:"text"`
	}
	jsonGeneral struct {
		analyze.General
		Text string `json:"text"`
	}
	jsonSummary struct {
		from
		analyze.Summary
	}
	jsonFinding struct {
		from
		record.AuditFinding
	}
	jsonGate struct {
		from
		replay.GateResult
	}
	jsonProblem struct {
		from
		replay.Problem
	}
)

type jsonRun struct {
	from
	ID        string `json:"id"`
	Condition string `json:"condition"`
	Task      string `json:"task"`
	Agent     string `json:"agent"`
	Model     string `json:"model"`
	Repeat    int    `json:"repeat"`
	record.Stop
	ModelUsed string               `json:"model_used,omitempty"`
	Passed    *bool                `json:"passed"`
	SkillUsed *bool                `json:"skill_used"`
	Metrics   record.Metrics       `json:"metrics"`
	Inferred  []record.Metric      `json:"inferred,omitempty"`
	Checks    []record.CheckResult `json:"checks"`
	Findings  []record.Finding     `json:"findings"`
}

// writeJSON writes the runs last and one to a line, so that they are never all in memory twice.
func writeJSON(w io.Writer, reports []*Report, _ Options) error {
	enc := render.JSON{Indent: true}
	head, err := enc.Marshal(newJSONHead(reports))
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s,\n  \"runs\": [", head[:len(head)-len("\n}")])
	enc.Indent = false
	separator := ""
	for _, r := range reports {
		for _, run := range r.Recording.Runs {
			line, err := enc.Marshal(newJSONRun(r.among(reports), run))
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "%s\n    %s", separator, line)
			separator = ","
		}
	}
	fmt.Fprint(out, "\n  ]\n}\n")
	return out.Flush()
}

func (r *Report) among(reports []*Report) from {
	if len(reports) == 1 {
		return from{}
	}
	return from{r.Recording.Dir}
}

func newJSONHead(reports []*Report) jsonHead {
	h := jsonHead{
		Schema: Schema, Recordings: []jsonRecording{}, Comparisons: []jsonComparison{}, Summaries: []jsonSummary{},
		Findings: []jsonFinding{}, Gates: []jsonGate{}, Problems: []jsonProblem{},
	}
	for _, r := range reports {
		at := r.among(reports)
		h.Simulated = h.Simulated || r.Simulated()
		h.Recordings = append(h.Recordings, r.jsonRecording())
		for _, c := range r.Result.Comparisons {
			h.Comparisons = append(h.Comparisons, r.jsonComparison(at, c))
		}
		for _, s := range r.Result.Summaries {
			h.Summaries = append(h.Summaries, jsonSummary{at, s})
		}
		for _, f := range r.Result.Findings {
			h.Findings = append(h.Findings, jsonFinding{at, f})
		}
		for _, g := range r.Gates {
			h.Gates = append(h.Gates, jsonGate{at, g})
		}
		for _, p := range r.Recording.Problems {
			h.Problems = append(h.Problems, jsonProblem{at, p})
		}
	}
	if len(reports) == 1 {
		h.Trigger, h.Recordings[0].Trigger = h.Recordings[0].Trigger, nil
	}
	return h
}

func (r *Report) jsonComparison(at from, c analyze.Comparison) jsonComparison {
	words := wording.Of(r.Result, c)
	return jsonComparison{
		from: at, Comparison: c, Sentence: words.Sentence(), Notes: words.Notes(), Command: r.claim(c).Command,
		Score:   jsonConclusion{c.Score, words.Conclusion(c.Score).String()},
		Effort:  jsonConclusion{c.Effort, words.Conclusion(c.Effort).String()},
		General: jsonGeneral{c.General, words.TasksLikeThese().String()},
	}
}

func (r *Report) jsonRecording() jsonRecording {
	e := r.Recording.Experiment
	verdict, _ := r.Verdict()
	return jsonRecording{
		Recording: r.Recording.Dir, Suite: e.Suite.Name, Kind: cmp.Or(e.Kind, record.KindCompare), Label: e.Label, Created: e.Created,
		Verdict: verdict, Simulated: r.Simulated(), Primary: r.Result.Primary, MinEffect: r.Result.MinEffect,
		Spent: r.expenses(), Notes: r.noteTexts(), Trigger: r.Result.Trigger,
	}
}

func newJSONRun(at from, run *record.Run) jsonRun {
	return jsonRun{
		from: at, ID: run.ID, Condition: run.Condition, Task: run.Task, Agent: run.Agent, Model: run.Model, Repeat: run.Repeat,
		Stop: run.Stop, ModelUsed: run.ModelUsed, Passed: run.Passed, SkillUsed: run.SkillUsed, Metrics: run.Metrics, Inferred: run.Inferred,
		Checks: append([]record.CheckResult{}, run.Checks...), Findings: append([]record.Finding{}, run.Findings...),
	}
}
