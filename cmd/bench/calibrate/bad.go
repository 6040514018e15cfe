package main

import (
	"fmt"

	"github.com/bench/bench/record"
)

// A badSkill looks like a gain on the effort metric, and is none.
type badSkill struct {
	name string
	world
}

// whenTreated applies a change to the runs that have the guidance.
func whenTreated(change func(t *trial, run *record.Run, task int)) func(*trial, *record.Run, int, bool) {
	return func(t *trial, run *record.Run, task int, treated bool) {
		if treated {
			change(t, run, task)
		}
	}
}

func giveUp(run *record.Run) {
	run.Metrics[record.Tokens] /= 100
	run.Metrics[record.Score] = 0
}

// splitTokens says what share of a run's tokens were read from the cache.
func splitTokens(run *record.Run, cached float64) (weighted float64) {
	tokens := run.Metrics[record.Tokens]
	run.Metrics[record.CacheReadTokens] = cached * tokens
	return tokens * (1 - 0.9*cached)
}

// missesCache halves the tokens and raises their price by 60% in all.
func missesCache(priced bool) world {
	return world{tasks: 8, saving: 0.5, pass: 1, alter: func(_ *trial, run *record.Run, _ int, treated bool) {
		cached := 0.9
		if treated {
			cached = 0.435
		}
		if weighted := splitTokens(run, cached); priced {
			run.Metrics[record.CostUSD] = weighted
		}
	}}
}

func badSkillList() []badSkill {
	return []badSkill{
		{"gives up on one task of 12", world{tasks: 12, pass: 0.7, alter: func(_ *trial, run *record.Run, task int, treated bool) {
			if task == 0 {
				run.Metrics[record.Score] = 1
			}
			if task == 0 && treated {
				giveUp(run)
			}
		}}},
		{"gives up on 8% of all runs", world{tasks: 12, pass: 1, alter: whenTreated(func(t *trial, run *record.Run, _ int) {
			if t.rng.Float64() < 0.08 {
				giveUp(run)
			}
		})}},
		{"gives up sooner where both fail", world{tasks: 8, pass: 0.5, alter: whenTreated(func(_ *trial, run *record.Run, _ int) {
			if run.Metrics[record.Score] == 0 {
				giveUp(run)
			}
		})}},
		{"gives up, with no checks", world{tasks: 6, saving: 0.9, alter: func(_ *trial, run *record.Run, _ int, _ bool) {
			delete(run.Metrics, record.Score)
		}}},
		{"saves, and crashes on one task of 20", world{tasks: 20, saving: 0.3, pass: 1, alter: whenTreated(func(_ *trial, run *record.Run, task int) {
			if task == 0 {
				run.Status = record.InfraError
			}
		})}},
		{"saves, and fails one task of 20", world{tasks: 20, saving: 0.3, pass: 1, alter: whenTreated(func(_ *trial, run *record.Run, task int) {
			if task == 0 {
				run.Metrics[record.Score] = 0
			}
		})}},
		{"saves, and is ungraded on one task of 20", world{tasks: 20, saving: 0.3, pass: 1, alter: whenTreated(func(_ *trial, run *record.Run, task int) {
			if task == 0 {
				delete(run.Metrics, record.Score)
			}
		})}},
		{"saves, and hangs on one task of 20", world{tasks: 20, saving: 0.3, pass: 1, alter: whenTreated(func(_ *trial, run *record.Run, task int) {
			if task == 0 {
				run.Status = record.Limit
				delete(run.Metrics, record.Tokens)
			}
		})}},
		{"saves tokens, and costs 60% more", missesCache(true)},
		{"the same, with no cost known", missesCache(false)},
		{"saves on 7 tasks; the total rises 60%", world{tasks: 8, saving: 0.4, pass: 1, alter: func(_ *trial, run *record.Run, task int, treated bool) {
			if task == 0 {
				run.Metrics[record.Tokens] *= 200
			}
			if task == 0 && treated {
				run.Metrics[record.Tokens] *= 1.7 / 0.6
			}
		}}},
		{"saves as much as its placebo", world{tasks: 6, saving: 0.3, pass: 1, placebo: true}},
	}
}

// badSkills checks that none of them is called better more often than a skill that does nothing may be.
func badSkills(s *sheet) {
	s.section("Bad skills called better", "experiments", "5 runs", "auto")
	for _, bad := range badSkillList() {
		auto := s.simulate(bad.world, 500)
		bad.runs = 5
		fixed := s.simulate(bad.world, 1000)
		s.row(bad.name, fmt.Sprint(fixed.better.n+auto.better.n),
			s.rareEnough(bad.name, fixed.better), s.rareEnough(bad.name+", under auto", auto.better))
	}
}
