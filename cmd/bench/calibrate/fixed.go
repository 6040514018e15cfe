package main

import (
	"fmt"

	"gonum.org/v1/gonum/stat/distuv"
)

// An accuracy pools the experiments of several worlds.
type accuracy struct{ falseClaims, effort, score rate }

func (a *accuracy) add(other accuracy) {
	a.falseClaims.add(other.falseClaims)
	a.effort.add(other.effort)
	a.score.add(other.score)
}

func (s *sheet) accuracyRow(name string, a accuracy) {
	s.row(name, fmt.Sprint(a.falseClaims.n),
		s.rareEnough(name+": false claims", a.falseClaims),
		s.atLeast(name+": coverage of effort", a.effort, minCoverage),
		s.atLeast(name+": coverage of score", a.score, minCoverage))
}

func (s *sheet) accuracySection(title string) {
	s.section(title, "experiments", "false claims", "covers effort", "covers score")
}

// measure finds false claims where guidance does nothing, and coverage where it
// saves 30%, more on some tasks than on others, and adds 0.2 to the pass rate.
func (s *sheet) measure(w world, trials int, later ...int) accuracy {
	w.pass = 0.7
	null := s.simulate(w, trials, later...)
	w.saving, w.uneven, w.gain = 0.3, 0.2, 0.2
	helped := s.simulate(w, trials/2, later...)
	return accuracy{null.claimed, helped.effortCovered, helped.scoreCovered}
}

// fixedDesigns crosses every size with every shape. A single crossing has too
// few experiments for a figure of its own, but may not be clearly off target.
func fixedDesigns(s *sheet) {
	sizes := []struct{ tasks, runs, trials int }{
		{1, 3, 400}, {1, 5, 600}, {1, 30, 600}, {2, 3, 600}, {4, 3, 600}, {6, 5, 600}, {12, 10, 300}, {50, 3, 200}, {50, 30, 150},
	}
	byShape := make([]accuracy, len(shapes()))
	var all accuracy
	s.accuracySection("Fixed designs, by tasks x runs")
	for _, size := range sizes {
		name := fmt.Sprintf("%d x %d", size.tasks, size.runs)
		var bySize accuracy
		for i, shape := range shapes() {
			a := s.measure(world{tasks: size.tasks, runs: size.runs, shape: shape}, size.trials)
			s.check(!clearlyOff(a), "", "%s, %s: false claims are %s, and coverage %s and %s",
				name, shape.name, percent(a.falseClaims), percent(a.effort), percent(a.score))
			bySize.add(a)
			byShape[i].add(a)
		}
		s.accuracyRow(name, bySize)
		all.add(bySize)
	}
	s.accuracySection("The same experiments, by shape")
	for i, shape := range shapes() {
		s.accuracyRow(shape.name, byShape[i])
	}
	s.accuracyRow("all", all)
}

func clearlyOff(a accuracy) bool {
	return tooOften(a.falseClaims.sum, a.falseClaims.n, maxFalseClaims) ||
		tooOften(a.effort.n-a.effort.sum, a.effort.n, 1-minCoverage) ||
		tooOften(a.score.n-a.score.sum, a.score.n, 1-minCoverage)
}

// tooOften reports whether something with the given chance would happen so often
// less than once in 10,000 tries. There are some 200 such checks.
func tooOften(count, n int, chance float64) bool {
	return count > 0 && distuv.Binomial{N: float64(n), P: chance}.Survival(float64(count-1)) < 1e-4
}

// sharedBudgets gives chance more tries: more comparisons, and more looks.
func sharedBudgets(s *sheet) {
	s.accuracySection("One error budget, 6 x 5")
	w := world{tasks: 6, runs: 5}
	s.accuracyRow("resumed with 8, 12 and 20 runs", s.measure(w, 2500, 8, 12, 20))
	s.accuracyRow("stopped by a budget after every round", s.measure(world{tasks: 6, runs: 5, stops: true}, 2500))
	passing := s.simulate(world{tasks: 6, runs: 5, pass: 1}, 5000)
	s.row("every run passes", fmt.Sprint(passing.claimed.n), s.rareEnough("false claims where every run passes", passing.claimed),
		s.atLeast("coverage where every run passes", passing.effortCovered, minCoverage))
	w.treated, w.agents = 2, 2
	s.accuracyRow("2 agents, 3 conditions", s.measure(w, 2000))
}

func power(s *sheet) {
	s.section("Power, 6 x 5", "experiments", "finds saving", "says better")
	w := world{tasks: 6, runs: 5, saving: 0.3, pass: 1}
	t := s.simulate(w, 4000)
	s.row("30% saving, every run passes", fmt.Sprint(t.saved.n), percent(t.saved), s.atLeast("power", t.better, 0.9))
	w.drift = 1
	t = s.simulate(w, 2000)
	s.row("the same, with blocks that drift", fmt.Sprint(t.saved.n), percent(t.saved), s.atLeast("power under drift", t.better, 0.9))
	w.drift, w.pass = 0, 0.7
	t = s.simulate(w, 2000)
	s.row("30% saving, 70% of runs pass", fmt.Sprint(t.saved.n), s.atLeast("power with a noisy score", t.saved, 0.9), percent(t.better))
}
