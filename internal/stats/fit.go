// Package stats is the arithmetic of comparing two conditions within tasks. It
// knows nothing of agents or metrics.
//
// Everything is in closed form. A bootstrap was rejected: it covers too seldom
// at 3 runs, and a report would depend on a seed. Rank tests were rejected as
// the main method because they give no finite interval at that size; what they
// know about small samples is kept as a floor under p.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// tiny is the largest difference that is put down to rounding.
const tiny = 1e-12

// A Task holds the values of one task, or of one block of its runs, under both
// conditions. Each side is sorted, so that sums do not depend on the order of
// runs, and not empty.
type Task struct{ Baseline, Treated []float64 }

// Difference returns the treated mean less the baseline's.
func (t Task) Difference() float64 {
	return snap(stat.Mean(t.Treated, nil) - stat.Mean(t.Baseline, nil))
}

// weight is the precision of the task's Difference, for values of variance 1.
func (t Task) weight() float64 {
	n0, n1 := float64(len(t.Baseline)), float64(len(t.Treated))
	return n0 * n1 / (n0 + n1)
}

// A Fit is the effect of the treatment, and what is known of its noise.
type Fit struct {
	Effect float64
	// Noise is the standard error of Effect, from the scatter of the values.
	Noise float64
	// DF is the degrees of freedom of Noise, and 0 if it cannot be told.
	DF float64
	// Pairs is the number of runs on each side of a balanced design that is as precise.
	Pairs float64

	// unseen is the standard error that an outcome of size 1 adds, if it is
	// too rare to have turned up.
	unseen float64
	// residualDF is the number of values less that of the terms fitted.
	residualDF float64
	shuffles
}

// Within fits value = task + effect by least squares, so that a run is only
// ever compared with runs of its own task. It needs at least one task.
//
// The error is the HC2 sandwich (MacKinnon and White 1985). For one task that
// is Welch's t test, and for one run a task the paired t test. Differences
// between the tasks' effects are no doubt about these tasks. They count as noise
// only where the repeats are too few to measure it alone.
func Within(tasks []Task) Fit {
	f := leastSquares(tasks)
	f.shuffles = shuffle(tasks)
	return f
}

// InBlocks is Within for tasks whose runs were made in blocks. It compares a run
// only with those of its own block, so that whatever drifts during the experiment
// cancels out. With one run a side in each block, that is the paired t test.
//
// Pairing halves the degrees of freedom, which costs a small experiment about a
// tenth more runs. So a small one is paired only if its blocks clearly differ.
func InBlocks(tasks, blocks []Task) Fit {
	const plenty = 40 // degrees of freedom
	f := Within(tasks)
	if len(blocks) <= len(tasks) {
		return f
	}
	paired := leastSquares(blocks)
	if paired.DF < plenty && !blocksDiffer(f, paired) {
		return f
	}
	paired.shuffles = f.shuffles
	return paired
}

// blocksDiffer is the F test, at the 1% level, of a term for each block.
func blocksDiffer(unpaired, paired Fit) bool {
	between := unpaired.residualDF - paired.residualDF
	if paired.DF == 0 || between < 1 || unpaired.Noise == 0 {
		return false
	}
	scatter := func(f Fit) float64 { return f.Noise * f.Noise * f.Pairs * f.residualDF }
	ratio := (scatter(unpaired) - scatter(paired)) / between / (scatter(paired) / paired.residualDF)
	return ratio > 1/tiny || ratio > 0 && distuv.F{D1: between, D2: paired.residualDF}.Survival(ratio) < 0.01
}

func leastSquares(tasks []Task) Fit {
	var weight, sum, n0, n1 float64
	for _, t := range tasks {
		weight += t.weight()
		sum += t.weight() * t.Difference()
		n0 += float64(len(t.Baseline))
		n1 += float64(len(t.Treated))
	}
	f := Fit{Effect: snap(sum / weight), Pairs: 2 * weight, residualDF: n0 + n1 - float64(len(tasks)) - 1}
	// With this factor, n runs without a failure leave a rate of about 3/n
	// open, as in the rule of three (Hanley and Lippman-Hand 1983).
	f.unseen = math.Sqrt(0.75 * (1/(n0*n0) + 1/(n1*n1)))

	var baseline, treated side
	repeated := wellRepeated(tasks, n0+n1)
	for _, t := range tasks {
		misfit := t.Difference() - f.Effect
		baseline.add(t.Baseline, len(t.Treated), misfit, weight, repeated)
		treated.add(t.Treated, len(t.Baseline), misfit, weight, repeated)
	}
	if repeated {
		f.residualDF = n0 + n1 - 2*float64(len(tasks))
	}
	if baseline.blind || treated.blind {
		return f
	}
	f.Noise = snap(math.Sqrt(baseline.variance + treated.variance))
	f.DF = degrees(baseline, treated)
	return f
}

// wellRepeated reports whether every side of every task is repeated, four times on average.
func wellRepeated(tasks []Task, values float64) bool {
	return values >= 8*float64(len(tasks)) &&
		!slices.ContainsFunc(tasks, func(t Task) bool { return min(len(t.Baseline), len(t.Treated)) < 2 })
}

// Across is Within with each task reduced to one value a side, so that repeats
// do not pass for more tasks. It is never surer than within, the fit on
// these tasks: what is in doubt on them cannot be known of others.
func Across(tasks []Task, within Fit) Fit {
	means := make([]Task, len(tasks))
	for i, t := range tasks {
		means[i] = Task{[]float64{0}, []float64{t.Difference()}}
	}
	f := Within(means)
	f.Noise = max(f.Noise, within.se())
	f.unseen = within.unseen
	f.observed = max(f.observed, within.observed)
	return f
}

// Total fits the mean of the tasks' differences, on the scale of the values
// themselves. It is about these very tasks, so only the scatter between repeats
// counts as noise, as in Welch's test, and one large task can decide it. Without
// repeats on each side of every task, it is Within.
func Total(tasks []Task) Fit {
	f := Within(tasks)
	var sum, variance, doubt float64
	for _, t := range tasks {
		sum += t.Difference()
		for _, values := range [][]float64{t.Baseline, t.Treated} {
			n := float64(len(values))
			if n < 2 {
				return f
			}
			ofMean := stat.Variance(values, nil) / n
			variance, doubt = variance+ofMean, doubt+square(ofMean)/(n-1)
		}
	}
	count := float64(len(tasks))
	f.Effect, f.Noise, f.step = snap(sum/count), snap(math.Sqrt(variance)/count), 0
	if df := square(variance) / doubt; df >= 1 && df < math.MaxFloat64 {
		f.DF = df
	}
	return f
}

// A side sums one condition's part in the variance of the effect.
type side struct {
	variance float64
	// share is what variance would be for values of variance 1, and doubt half
	// the variance of that estimate.
	share, doubt float64
	// blind says that a value is fitted exactly, so that its noise is unknown.
	blind bool
}

// add takes in one task's values, which face other values of the other condition.
// If repeated is set, the task's own effect is fitted, and leaves no misfit.
func (s *side) add(values []float64, other int, misfit, weight float64, repeated bool) {
	n := float64(len(values))
	all := n + float64(other)
	x := float64(other) / all // the condition's indicator, centred within the task
	free := 1 - 1/all - x*x/weight
	if repeated {
		free, misfit = 1-1/n, 0
	}
	if free < tiny {
		s.blind = true
		return
	}
	squares := n * x * x * misfit * misfit
	if n > 1 {
		squares += (n - 1) * stat.Variance(values, nil)
	}
	pull := x * x / (weight * weight)
	s.variance += pull * squares / free
	s.share += n * pull
	s.doubt += n * pull * pull / free
}

// degrees is the smaller of two Satterthwaite approximations. The first goes by
// the design alone (Bell and McCaffrey 2002), since a small side that looks calm
// by chance fools Welch's. The second, Welch's, notices unequal spread; it is
// kept from going below 4, since with so few runs it mostly notices chance.
func degrees(a, b side) float64 {
	df := square(a.share+b.share) / (a.doubt + b.doubt)
	if total := a.variance + b.variance; total > tiny*tiny {
		welch := 1 / (square(a.variance/total/a.share)*a.doubt + square(b.variance/total/b.share)*b.doubt)
		df = min(df, max(welch, 4))
	}
	return df
}

func square(x float64) float64 { return x * x }

func snap(x float64) float64 {
	if math.Abs(x) < tiny {
		return 0
	}
	return x
}
