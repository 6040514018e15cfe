package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// The size of a resampled experiment, and how often it must find a real saving.
const (
	resampledRuns = 5
	minRealPower  = 0.77
)

// A pool holds one agent's real runs, by task, and then by condition with the baseline first.
type pool [][2][]*record.Run

// resample draws small experiments from a large real one, in which the guidance
// saves tokens with every agent. The whole table gives the true effect. Runs of
// the baseline drawn for both sides give an experiment with no effect.
func resample(s *sheet, table string) error {
	recordings, err := replay.Load([]string{table}, replay.Options{})
	if err != nil {
		return err
	}
	e, runs := recordings[0].Experiment, recordings[0].Runs
	s.section(fmt.Sprintf("Real runs, %d tasks x %d", len(e.Tasks), resampledRuns), "true saving", "says better", "covers effort", "false claims")
	var better, covered, falseClaims rate
	for i, whole := range analyze.Analyze(e, runs).Comparisons {
		p := newPool(e, runs, whole)
		if slices.ContainsFunc(p, func(t [2][]*record.Run) bool { return min(len(t[0]), len(t[1])) < 2*resampledRuns }) {
			return fmt.Errorf("%s needs %d runs of each task under each condition", table, 2*resampledRuns)
		}
		rng, truth := rand.New(rand.NewPCG(uint64(i), 2)), *whole.Metrics[record.Tokens].Effect
		var found, held, claimed rate
		for range max(1, int(2000*s.fraction)) {
			c := p.draw(rng, 1).Comparisons[0]
			found.count(c.Verdict == analyze.Better)
			held.cover(c.Metrics[record.Tokens].Estimate, truth)
			claimed.count(claims(p.draw(rng, 0)))
		}
		s.row(whole.Agent, fmt.Sprintf("%.0f%%", -100*truth), percent(found), percent(held), percent(claimed))
		better.add(found)
		covered.add(held)
		falseClaims.add(claimed)
	}
	s.row("average", "", s.atLeast("real runs: power", better, minRealPower),
		s.atLeast("real runs: coverage", covered, minCoverage), s.rareEnough("real runs: false claims", falseClaims))
	return nil
}

func newPool(e *record.Experiment, runs []*record.Run, c analyze.Comparison) pool {
	p := make(pool, len(e.Tasks))
	for _, run := range runs {
		task := slices.IndexFunc(e.Tasks, func(t record.Task) bool { return t.Name == run.Task })
		side := slices.Index([]string{c.Baseline, c.Condition}, run.Condition)
		if run.Agent == c.Agent && run.Model == c.Model && side >= 0 {
			p[task][side] = append(p[task][side], run)
		}
	}
	return p
}

// draw analyses a new experiment, whose second condition takes its runs from the given side. No run is used twice.
func (p pool) draw(rng *rand.Rand, side int) *analyze.Result {
	e := &record.Experiment{Kind: record.KindCompare, Conditions: []record.Condition{{Name: record.Plain}, {Name: record.Guided}}}
	var runs []*record.Run
	for _, task := range p {
		for _, all := range task {
			rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		}
		for i, drawn := range [][]*record.Run{task[0][:resampledRuns], task[side][resampledRuns : 2*resampledRuns]} {
			for _, run := range drawn {
				copied := *run
				copied.Condition = e.Conditions[i].Name
				runs = append(runs, &copied)
			}
		}
	}
	return analyze.Analyze(e, runs)
}
