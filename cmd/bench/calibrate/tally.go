package main

import (
	"math/rand/v2"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/record"
)

// A rate is how often something happened, or an average.
type rate struct{ sum, n int }

func (r *rate) count(happened bool) {
	r.n++
	if happened {
		r.sum++
	}
}

func (r *rate) add(other rate) { r.sum, r.n = r.sum+other.sum, r.n+other.n }

func (r rate) value() float64 { return float64(r.sum) / float64(r.n) }

// A tally sums up many experiments in one world.
type tally struct {
	// claimed counts experiments in which any score or effort was significant,
	// in any report that was seen.
	claimed rate
	saved   rate // the last report found a saving in the first comparison
	better  rate // and that was its verdict
	worse   rate
	// These count the intervals that hold the truth.
	effortCovered, scoreCovered rate
	blocks                      rate // of a cell
}

// simulate runs a world's experiment many times. Each is resumed, for as long
// as it makes no claim, with each of the later sizes: values of --runs, or of
// --max-blocks under auto.
func simulate(w world, trials int, seed uint64, later ...int) tally {
	var sum tally
	rng := rand.New(rand.NewPCG(seed, 1))
	effort, score := w.truth()
	for range trials {
		t := &trial{world: w, rng: rng, experiment: w.experiment()}
		done := make([]int, len(t.experiment.Agents))
		result := t.finish(done)
		for _, size := range later {
			if !claims(result) {
				extend(&t.experiment.Design, size)
				result = t.finish(done)
			}
		}
		sum.record(result, effort, score)
		for _, blocks := range done {
			sum.blocks.add(rate{blocks, 1})
		}
	}
	return sum
}

// finish runs each cell on from the blocks done, as the runner does, and analyses the runs.
func (t *trial) finish(done []int) *analyze.Result {
	e := t.experiment
	for t.stops && done[0]+t.tasks < t.tasks*t.runs {
		t.runBlocks(e.Agents[0], done[0], done[0]+t.tasks)
		done[0] += t.tasks
		e.Design.Stops = append(e.Design.Stops, done[0])
		if result := analyze.Analyze(e, t.made); claims(result) {
			return result
		}
	}
	for i, agent := range e.Agents {
		for stop := false; !stop; stop = !e.Design.Auto || analyze.Settled(e, t.made, agent) {
			next := t.tasks * e.Design.Runs
			if e.Design.Auto {
				next = analyze.NextLook(e, done[i])
			}
			t.runBlocks(agent, done[i], next)
			done[i] = next
		}
	}
	return analyze.Analyze(e, t.made)
}

func extend(d *record.Design, size int) {
	if d.Auto {
		d.Looks, d.MaxBlocks = append(d.Looks, d.MaxBlocks), size
	} else {
		d.Looks, d.Runs = append(d.Looks, d.Runs), size
	}
}

// claims goes by the figures and not by the verdict, so that an experiment
// which the audit voids cannot hide a false claim.
func claims(r *analyze.Result) bool {
	for _, c := range r.Comparisons {
		if c.Metrics[record.Tokens].Significant() || c.Metrics[record.Score].Significant() {
			return true
		}
	}
	return false
}

func (t *tally) record(r *analyze.Result, effort, score float64) {
	t.claimed.count(claims(r))
	first := r.Comparisons[0]
	tokens := first.Metrics[record.Tokens].Estimate
	t.saved.count(tokens.Significant() && *tokens.Effect < 0)
	t.better.count(first.Verdict == analyze.Better)
	t.worse.count(first.Verdict == analyze.Worse)
	t.effortCovered.cover(tokens, effort)
	t.scoreCovered.cover(first.Metrics[record.Score].Estimate, score)
}

// cover passes over an estimate that has no interval, which can be neither right nor wrong.
func (r *rate) cover(e analyze.Estimate, truth float64) {
	if e.Low != nil {
		r.count(*e.Low <= truth && truth <= *e.High)
	}
}
