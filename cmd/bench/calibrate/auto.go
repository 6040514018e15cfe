package main

import "fmt"

// The target of --runs auto: the power of 43 fixed pairs, for less than half of them.
const (
	minAutoPower = 0.8
	maxAutoPairs = 20
)

var autoSavings = []float64{0, 0.2, 0.33, 0.5}

func autoTarget(s *sheet) {
	s.section("Auto, 4 tasks, every run passes", "experiments", "claims", "covers effort", "pairs")
	var mean float64
	for i, saving := range autoSavings {
		t := s.simulate(world{tasks: 4, saving: saving, pass: 1}, []int{5000, 5000, 1000, 1000}[i])
		name, claims := fmt.Sprintf("%.0f%% saving", 100*saving), percent(t.better)
		switch saving {
		case 0:
			claims = s.rareEnough("auto: false claims", t.claimed)
		case 0.2:
			claims = s.atLeast("auto: power", t.better, minAutoPower)
		}
		s.row(name, fmt.Sprint(t.claimed.n), claims, s.atLeast("auto, "+name+": coverage", t.effortCovered, minCoverage), pairs(t.blocks))
		mean += t.blocks.value() / float64(len(autoSavings))
	}
	limit := float64(maxAutoPairs)
	if s.fraction < 1 {
		limit += 1.5 // 3 standard errors of a quick run
	}
	s.row("average", "", "", "", s.check(mean <= limit, fmt.Sprintf("%.1f", mean), "auto takes %.1f pairs, above %d", mean, maxAutoPairs))
}

// autoElsewhere shows what the rule does outside the setting of its target.
func autoElsewhere(s *sheet) {
	s.section("Auto elsewhere, over the same savings", "experiments", "better at 20%", "", "pairs")
	for _, c := range []struct {
		name string
		world
	}{
		{"1 task", world{tasks: 1, pass: 1}},
		{"50 tasks", world{tasks: 50, pass: 1}},
		{"4 tasks, 70% of runs pass", world{tasks: 4, pass: 0.7}},
	} {
		var blocks, better rate
		for _, c.saving = range autoSavings {
			t := s.simulate(c.world, 500)
			blocks.add(t.blocks)
			if c.saving == 0.2 {
				better = t.better
			}
		}
		s.row(c.name, fmt.Sprint(blocks.n), percent(better), "", pairs(blocks))
	}

	dearer := s.simulate(world{tasks: 4, saving: -0.33, pass: 1}, 1000)
	s.row("4 tasks, 33% more effort: says worse", fmt.Sprint(dearer.worse.n), s.atLeast("auto: power for a loss", dearer.worse, minAutoPower), "", pairs(dearer.blocks))

	s.accuracySection("Auto, valid despite the looks")
	var awkward accuracy
	for _, shape := range shapes() {
		awkward.add(s.measure(world{tasks: 6, shape: shape}, 400))
	}
	s.accuracyRow("6 tasks, every shape", awkward)
	s.accuracyRow("200 tasks", s.measure(world{tasks: 200}, 1000))
	s.accuracyRow("4 tasks, 3 conditions", s.measure(world{tasks: 4, treated: 2}, 1000))
	s.accuracyRow("4 tasks, resumed with 150 blocks", s.measure(world{tasks: 4}, 1000, 150))
}
