package analyze_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	. "github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/wording"
	"github.com/bench/bench/record"
)

// A sample is a made-up experiment.
type sample struct {
	e    *record.Experiment
	runs []*record.Run
}

// newSample makes so many blocks of runs. edit may change each; they start as
// passes whose tokens scatter by about 5% around a level for the task.
func newSample(tasks, blocks int, edit func(run *record.Run, guided bool)) sample {
	s := sample{e: &record.Experiment{
		Kind:       record.KindCompare,
		Agents:     []record.Agent{{Name: "a"}},
		Conditions: []record.Condition{{Name: record.Plain}, {Name: record.Guided}},
		Design:     record.Design{Runs: blocks / tasks},
	}}
	for i := range tasks {
		s.e.Tasks = append(s.e.Tasks, record.Task{Name: fmt.Sprint("t", i)})
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for b := range blocks {
		for _, c := range s.e.Conditions {
			run := &record.Run{
				ID: fmt.Sprint(c.Name, b), Agent: "a", Condition: c.Name, Task: s.e.Tasks[b%tasks].Name, Repeat: b/tasks + 1, Block: b + 1,
				Stop:    record.Stop{Status: record.Completed},
				Metrics: record.Metrics{record.Score: 1, record.Tokens: 1000 * float64(1+b%tasks) * math.Exp(0.05*rng.NormFloat64())},
			}
			edit(run, c.Name == record.Guided)
			s.runs = append(s.runs, run)
		}
	}
	return s
}

func (s sample) comparison() wording.Comparison {
	r := Analyze(s.e, s.runs)
	return wording.Of(r, r.Comparisons[0])
}

// figures shows an estimate in a test's message.
func figures(e Estimate) string {
	data, _ := json.Marshal(e)
	return string(data)
}

func (s sample) swapped() sample {
	e := *s.e
	e.Conditions = slices.Clone(e.Conditions)
	slices.Reverse(e.Conditions)
	return sample{&e, s.runs}
}

func (s sample) auto() sample {
	s.e.Design = record.Design{Auto: true, MaxBlocks: 100}
	return s
}

// guidedHas multiplies guided's tokens, and sets its score.
func guidedHas(tokens, score float64) func(*record.Run, bool) {
	return func(run *record.Run, guided bool) {
		if guided {
			run.Metrics[record.Tokens] *= tokens
			run.Metrics[record.Score] = score
		}
	}
}

// noisy is guidedHas with a log standard deviation of 0.35 in the tokens.
func noisy(seed uint64, tokens float64) func(*record.Run, bool) {
	rng := rand.New(rand.NewPCG(seed, 3))
	return func(run *record.Run, guided bool) {
		run.Metrics[record.Tokens] *= math.Exp(0.35 * rng.NormFloat64())
		guidedHas(tokens, 1)(run, guided)
	}
}

// awkwardSample has a random size and effect, with ties, zeros, gaps, limits and left-out runs.
func awkwardSample(seed uint64) sample {
	rng := rand.New(rand.NewPCG(seed, 4))
	pick := func(values ...float64) float64 { return values[rng.IntN(len(values))] }
	tasks := int(pick(1, 1, 2, 4, 8, 20))
	spread, saving, gain := pick(0, 0.05, 0.35, 3), pick(1, 1, 0.95, 0.5, 2), pick(0, 0, 0.1, 0.6, -0.6)
	level, gaps, steps, pass := pick(1e-4, 2, 1e5), pick(0, 0, 0.1, 0.6), pick(1, 4), pick(0.7, 1)
	s := newSample(tasks, 1+rng.IntN(12*tasks), func(run *record.Run, guided bool) {
		size, chance := level*math.Exp(spread*rng.NormFloat64()), pass
		if guided {
			size, chance = size*saving, chance+gain
		}
		run.Passed = new(rng.Float64() < chance)
		run.Metrics = record.Metrics{record.Tokens: size, record.Rounds: math.Floor(size), record.Errors: float64(rng.IntN(2)), record.Score: 1}
		if !*run.Passed {
			run.Metrics[record.Score] = float64(rng.IntN(int(steps))) / steps
		}
		if rng.Float64() < gaps {
			delete(run.Metrics, []record.Metric{record.Tokens, record.Score}[rng.IntN(2)])
		}
		if rng.Float64() < gaps/3 {
			run.Status = []record.Status{record.Limit, record.InfraError}[rng.IntN(2)]
		}
	})
	if rng.IntN(4) == 0 {
		s.e.Design.Primary = record.Rounds
	}
	if rng.IntN(4) == 0 {
		s.e.Design.Auto, s.e.Design.Runs, s.e.Design.MaxBlocks = true, 0, 240
	}
	return s
}
