package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/bench/bench/record"
)

// noise is the standard deviation of log effort between repeats.
const noise = 0.35

// A world is a made-up agent, whose true response to guidance is known.
type world struct {
	tasks, runs int // runs is 0 under auto
	shape       shape
	saving      float64 // of effort, averaged over the tasks in logs
	// uneven makes the saving differ from task to task, by up to this in logs.
	uneven float64
	// pass is the baseline's chance of passing, and gain what guidance adds to it.
	pass, gain float64
	// treated is the number of conditions with guidance; 0 stands for 1.
	treated int
	agents  int // 0 stands for 1
	// drift is the standard deviation, in logs, of a change that all runs of a block share.
	drift float64
	// stops halts a fixed design after each round of the tasks, and resumes it unless it makes a claim.
	stops bool
	// placebo adds a condition of that name, which is treated like the others.
	placebo bool
	// alter changes a run once it is drawn. It may be nil.
	alter func(t *trial, run *record.Run, task int, treated bool)
}

// A shape is a way in which real runs are awkward.
type shape struct {
	name string
	// draw makes one run's effort, given its typical size. nil is log-normal.
	draw func(rng *rand.Rand, size float64, treated bool) float64
	// lost is the chance that a run is left out, and limit the effort at which it times out.
	lost, limit float64
	// partial gives scores in quarters, with a critical check that can make them 0.
	partial bool
}

func logNormal(rng *rand.Rand, size, sd float64) float64 {
	return size * math.Exp(sd*rng.NormFloat64())
}

func shapes() []shape {
	return []shape{
		{name: "log-normal"},
		{name: "skewed", draw: func(rng *rand.Rand, size float64, _ bool) float64 {
			return size * math.Exp(noise*rng.ExpFloat64()) // a Pareto tail
		}},
		{name: "heavy tails", draw: func(rng *rand.Rand, size float64, _ bool) float64 {
			if rng.Float64() < 0.1 {
				return logNormal(rng, size, 5*noise)
			}
			return logNormal(rng, size, noise)
		}},
		{name: "unequal spread", draw: func(rng *rand.Rand, size float64, treated bool) float64 {
			if treated {
				return logNormal(rng, size, noise/2)
			}
			return logNormal(rng, size, noise*1.5)
		}},
		{name: "ties", partial: true, draw: func(rng *rand.Rand, size float64, _ bool) float64 {
			return math.Ceil(logNormal(rng, 2.5*size, noise))
		}},
		{name: "zeros", draw: func(rng *rand.Rand, size float64, _ bool) float64 {
			return math.Floor(2 * size * rng.ExpFloat64())
		}},
		{name: "missing runs", lost: 0.15},
		{name: "timeouts", limit: 1.6},
	}
}

func (w world) experiment() *record.Experiment {
	e := &record.Experiment{Kind: record.KindCompare, Conditions: []record.Condition{{Name: record.Plain}}}
	e.Design = record.Design{Runs: w.runs}
	for i := range max(1, w.treated) {
		e.Conditions = append(e.Conditions, record.Condition{Name: fmt.Sprint(record.Guided, i)})
	}
	if w.placebo {
		e.Conditions = append(e.Conditions, record.Condition{Name: record.Placebo})
	}
	for i := range max(1, w.agents) {
		e.Agents = append(e.Agents, record.Agent{Name: fmt.Sprint("agent", i)})
	}
	for i := range w.tasks {
		e.Tasks = append(e.Tasks, record.Task{Name: fmt.Sprint("task", i)})
	}
	if w.runs == 0 {
		e.Design = record.Design{Auto: true, MaxBlocks: max(100, 2*w.tasks) * len(e.Agents)}
	}
	return e
}

// place spreads the tasks evenly between -1 and 1.
func (w world) place(task int) float64 { return float64(2*task+1)/float64(w.tasks) - 1 }

// outcome draws one run of a task.
func (w world) outcome(rng *rand.Rand, task int, treated bool) (effort, score float64, status record.Status) {
	size, pass := math.Exp(w.place(task)), w.pass
	limit := w.shape.limit * size
	if treated {
		size *= (1 - w.saving) * math.Exp(w.uneven*w.place(task))
		pass += w.gain
	}
	effort = logNormal(rng, size, noise)
	if w.shape.draw != nil {
		effort = w.shape.draw(rng, size, treated)
	}
	if limit > 0 && effort > limit {
		return limit, 0, record.Limit
	}
	if rng.Float64() < pass {
		score = 1
	}
	if w.shape.partial {
		score *= float64(2+rng.IntN(3)) / 4
	}
	return effort, score, record.Completed
}

// A trial is one experiment under way.
type trial struct {
	world
	rng        *rand.Rand
	experiment *record.Experiment
	made       []*record.Run
	orders     [][]int // of the tasks, in each round so far
}

// runBlocks makes one cell's blocks after from, up to and including to.
func (t *trial) runBlocks(agent record.Agent, from, to int) {
	for block := from; block < to; block++ {
		if block/t.tasks == len(t.orders) {
			t.orders = append(t.orders, t.rng.Perm(t.tasks))
		}
		task := t.orders[block/t.tasks][block%t.tasks]
		drift := logNormal(t.rng, 1, t.drift)
		for i, condition := range t.experiment.Conditions {
			effort, score, status := t.outcome(t.rng, task, i > 0)
			if t.rng.Float64() < t.shape.lost {
				status = record.InfraError
			}
			run := &record.Run{
				Agent: agent.Name, Condition: condition.Name, Task: t.experiment.Tasks[task].Name, Block: block + 1,
				Stop: record.Stop{Status: status}, Metrics: record.Metrics{record.Tokens: drift * effort, record.Score: score},
			}
			if t.alter != nil {
				t.alter(t, run, task, i > 0)
			}
			t.made = append(t.made, run)
		}
	}
}

// truth returns the real effects: on effort as a ratio less 1, and on score.
// Rounding and limits bend them, so they are measured on a great many runs.
func (w world) truth() (effort, score float64) {
	const draws = 30_000 // a multiple of every number of tasks
	if w.saving == 0 && w.gain == 0 || w.shape.draw == nil && w.shape.limit == 0 {
		return -w.saving, w.gain
	}
	for i, sign := range []float64{-1, 1} {
		rng := rand.New(rand.NewPCG(0, 0)) // the same luck on both sides cancels out
		for n := range draws {
			e, s, _ := w.outcome(rng, n%w.tasks, i == 1)
			if e == 0 {
				e = 0.5 // half the smallest count
			}
			effort += sign * math.Log(e) / draws
			score += sign * s / draws
		}
	}
	return math.Expm1(effort), score
}
