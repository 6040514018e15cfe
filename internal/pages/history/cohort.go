package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/montanaflynn/stats"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/report"
)

// A Key is what cohorts can be told apart by.
type Key func(*record.Experiment, *record.Run) string

// ParseKeys returns the keys of the given names.
func ParseKeys(names []string) ([]Key, error) {
	keys := make([]Key, len(names))
	for i, name := range names {
		var err error
		if keys[i], err = parseKey(strings.TrimSpace(name)); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

func parseKey(name string) (Key, error) {
	switch name {
	case "skill":
		return func(e *record.Experiment, run *record.Run) string { return Version(UnderTest(e, run.Condition)) }, nil
	case "agent":
		return func(_ *record.Experiment, run *record.Run) string { return run.Agent }, nil
	case "model":
		return func(_ *record.Experiment, run *record.Run) string { return cmp.Or(run.Model, run.ModelUsed) }, nil
	case "label":
		return func(e *record.Experiment, _ *record.Run) string { return e.Label }, nil
	}
	return nil, fmt.Errorf("--by %q is not one of skill, agent, model, label", name)
}

// cohortID is what the runs of a cohort share. Runs of different suites or
// conditions are never pooled, nor simulated ones with real ones.
type cohortID struct {
	Suite     string `json:"suite"`
	Group     string `json:"group"`
	Condition string `json:"condition"`
	Simulated bool   `json:"simulated"`
}

// A runID is what the copies of one of our runs share, as in a shard and its merge.
type runID struct {
	experiment, run string
	started         int64
}

// A cohort describes pooled runs. A figure is nil if none of them has it.
type cohort struct {
	cohortID
	Experiments   int                 `json:"experiments"`
	Runs          int                 `json:"runs"`
	Pass          *analyze.Proportion `json:"pass"`
	Score         *float64            `json:"mean_score"`
	Tokens        *float64            `json:"median_tokens"`
	Seconds       *float64            `json:"median_seconds"`
	RepeatedReads *float64            `json:"mean_repeated_reads"`

	runs []*record.Run
	last *report.Report
}

// pooled reports whether an experiment's runs can stand in a cohort.
func pooled(r *report.Report) bool {
	return !r.Recording.Has(replay.Damaged) && !r.Result.Invalid() && r.Recording.Experiment.Kind != record.KindTrigger
}

// cohorts pools the runs that count, in the order of the reports and their conditions.
func cohorts(reports []*report.Report, by []Key) []*cohort {
	list := []*cohort{}
	index, seen := map[cohortID]*cohort{}, map[runID]bool{}
	for _, r := range reports {
		if !pooled(r) {
			continue
		}
		id := cohortID{Suite: r.Name(), Simulated: r.Simulated()}
		for _, run := range baselineFirst(r.Recording) {
			key := runID{run.Experiment, run.ID, run.Started.UnixNano()}
			if seen[key] && run.Experiment != "" {
				continue
			}
			seen[key] = true
			id.Group, id.Condition = group(r.Recording.Experiment, run, by), run.Condition
			c := index[id]
			if c == nil {
				c = &cohort{cohortID: id}
				index[id], list = c, append(list, c)
			}
			c.runs = append(c.runs, run)
			if c.last != r {
				c.last, c.Experiments = r, c.Experiments+1
			}
		}
	}
	for _, c := range list {
		c.measure()
	}
	return list
}

func baselineFirst(rec *replay.Recording) []*record.Run {
	conditions := rec.Experiment.ConditionNames()
	place := func(run *record.Run) int { return slices.Index(conditions, run.Condition) }
	runs := slices.DeleteFunc(slices.Clone(rec.Runs), func(run *record.Run) bool { return !run.Counts() })
	slices.SortStableFunc(runs, func(a, b *record.Run) int {
		return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Model, b.Model), place(a)-place(b))
	})
	return runs
}

func group(e *record.Experiment, run *record.Run, by []Key) string {
	values := make([]string, len(by))
	for i, key := range by {
		values[i] = cmp.Or(key(e, run), "(none)")
	}
	return strings.Join(values, ", ")
}

func (c *cohort) measure() {
	passed, graded := 0, 0
	for _, run := range c.runs {
		if run.Passed != nil {
			graded++
			if *run.Passed {
				passed++
			}
		}
	}
	c.Runs, c.Pass = len(c.runs), analyze.NewProportion(passed, graded)
	c.Score, c.RepeatedReads = c.centre(record.Score, stats.Mean), c.centre(record.RepeatedReads, stats.Mean)
	c.Tokens, c.Seconds = c.centre(record.Tokens, stats.Median), c.centre(record.Seconds, stats.Median)
}

func (c *cohort) centre(m record.Metric, of func(stats.Float64Data) (float64, error)) *float64 {
	var values []float64
	for _, run := range c.runs {
		if v, ok := run.Metrics[m]; ok {
			values = append(values, v)
		}
	}
	v, err := of(values)
	if err != nil {
		return nil
	}
	return &v
}
