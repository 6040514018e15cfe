package improve

import (
	"fmt"
	"slices"

	"github.com/montanaflynn/stats"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// A Trial is how one version did on the training tasks. Its figures serve to
// choose a winner, and are no result.
type Trial struct {
	Revision int    `json:"revision"` // 0 for the original
	Summary  string `json:"summary,omitempty"`
	// Score and Effort are means over the tasks; nil if no run tells.
	Score  *float64 `json:"score"`
	Effort *float64 `json:"effort"`
	// Invalid says why the runs are void, if they are.
	Invalid  string    `json:"invalid,omitempty"`
	Failures []Failure `json:"failures"`

	skill     *skill.Skill
	recording *replay.Recording
	badCalls  []badCall
	simulated bool
}

// minSaving is the share of effort that a revision must save to beat one with the same
// score. A smaller difference is within the noise of a few runs.
const minSaving = 0.1

func newTrial(n int, r *revision, rec *replay.Recording) (t *Trial, err error) {
	t = &Trial{Revision: n, Summary: r.Summary, skill: r.skill, recording: rec, Failures: failures(rec, rec.Experiment.Conditions[0].Name)}
	t.Score, t.Effort = mean(rec, record.Score), mean(rec, rec.Experiment.Design.Primary)
	for _, finding := range measure.Audit(rec.Experiment, rec.Runs) {
		t.simulated = t.simulated || finding.Kind == record.Simulated
		if finding.Invalid {
			t.Invalid = fmt.Sprintf("%s: %s", finding.Kind, finding.Evidence)
		}
	}
	if task := unscored(rec); task != "" && t.Invalid == "" {
		t.Invalid = "no run of the task " + task + " has a score"
	}
	t.badCalls, err = badCalls(rec)
	return t, err
}

// unscored returns a task that has checks but no run with a score, if there is one.
// No check is known to have failed there, which must not be read as success.
func unscored(rec *replay.Recording) string {
	for _, task := range rec.Experiment.Tasks {
		graded := slices.ContainsFunc(task.Checks, func(c record.Check) bool { return measure.Scored(rec.Experiment, c) })
		if graded && !slices.ContainsFunc(rec.Runs, func(run *record.Run) bool { return run.Task == task.Name && run.Passed != nil }) {
			return task.Name
		}
	}
	return ""
}

// mean gives each task the same weight, however many of its runs were left out.
func mean(rec *replay.Recording, metric record.Metric) *float64 {
	var means []float64
	for _, task := range rec.Experiment.Tasks {
		var values []float64
		for _, run := range rec.Runs {
			if v, ok := run.Metrics[metric]; ok && run.Counts() && run.Task == task.Name {
				values = append(values, v)
			}
		}
		if m, err := stats.Mean(values); err == nil {
			means = append(means, m)
		}
	}
	m, err := stats.Mean(means)
	if err != nil {
		return nil
	}
	return &m
}

// beats reports whether t has the higher score, or the same score for clearly less effort.
func (t *Trial) beats(other *Trial) bool {
	if t.Invalid != "" {
		return false
	}
	if t.Score != nil && other.Score != nil {
		if gain := *t.Score - *other.Score; gain > 1e-9 || gain < -1e-9 {
			return gain > 0
		}
	} else if t.Score != other.Score {
		return t.Score != nil
	}
	return t.saves(other, minSaving)
}

func (t *Trial) saves(other *Trial, share float64) bool {
	return t.Effort != nil && other.Effort != nil && *t.Effort < *other.Effort*(1-share)
}

// succeeds reports whether the search can stop at t, which must pass every check. If
// the original, start, did so too, t must also make no help calls or failed calls,
// or else save the minimum effect.
func (t *Trial) succeeds(start *Trial) bool {
	return len(t.Failures) == 0 &&
		(len(start.Failures) > 0 || len(t.badCalls) == 0 || t.saves(start, t.recording.Experiment.Design.MinEffect))
}

// failure returns a key that is equal for two trials that went wrong in the same places.
func (t *Trial) failure() string {
	var checks, topics []string
	for _, f := range t.Failures {
		checks = append(checks, f.Task+"\x00"+f.Check)
	}
	for _, c := range t.badCalls {
		topics = append(topics, c.task+"\x00"+c.topic)
	}
	if len(checks) == 0 {
		checks = slices.Compact(slices.Sorted(slices.Values(topics)))
	}
	return fmt.Sprintf("%q", checks)
}
