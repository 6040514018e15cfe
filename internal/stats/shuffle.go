package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"
)

// shuffles is what follows from shuffling the conditions' labels within tasks.
// If the conditions are the same, every shuffle is as likely as the one seen.
type shuffles struct {
	// observed is twice the share of shuffles that give just the values seen.
	// No exact two-sided test has a smaller p: with 3 runs a side it is 0.1.
	observed float64
	// least is what observed would be without ties.
	least float64
	// attainable is at most what observed would be under any shuffle of these
	// values. It does not depend on which condition has which value.
	attainable float64
	// step is the smallest gap between two values of a task, and 0 if there is none.
	step float64
}

func shuffle(tasks []Task) shuffles {
	var s shuffles
	var all, alike, unavoidable float64 // logs of numbers of shuffles
	for _, t := range tasks {
		all += logChoose(len(t.Baseline), len(t.Treated))
		previous, mostTied := math.Inf(1), 0
		for a, b := t.Baseline, t.Treated; len(a)+len(b) > 0; {
			value := min(first(a), first(b))
			i, j := ties(a, value), ties(b, value)
			alike += logChoose(i, j)
			if gap := value - previous; gap > 0 && (s.step == 0 || gap < s.step) {
				s.step = gap
			}
			a, b, previous, mostTied = a[i:], b[j:], value, max(mostTied, i+j)
		}
		// Tied values that do not all fit on one side must be split between the two.
		larger := max(len(t.Baseline), len(t.Treated))
		smaller := len(t.Baseline) + len(t.Treated) - larger
		if mostTied > larger {
			unavoidable += min(logChoose(larger, mostTied-larger), logChoose(smaller, mostTied-smaller))
		}
	}
	s.observed = min(1, 2*math.Exp(alike-all))
	s.least = min(1, 2*math.Exp(-all))
	s.attainable = min(1, 2*math.Exp(unavoidable-all))
	return s
}

// LeastP is the smallest p that so many pairs can give, dealt out to the tasks in turn.
func LeastP(tasks, pairs int) float64 {
	each, extra := pairs/tasks, pairs%tasks
	all := float64(extra)*logChoose(each+1, each+1) + float64(tasks-extra)*logChoose(each, each)
	return min(1, 2*math.Exp(-all))
}

// logChoose is the log of the number of ways to label a values one way and b the other.
func logChoose(a, b int) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return combin.LogGeneralizedBinomial(float64(a+b), float64(min(a, b)))
}

func first(sorted []float64) float64 {
	if len(sorted) == 0 {
		return math.Inf(1)
	}
	return sorted[0]
}

// ties counts the leading values that equal value.
func ties(sorted []float64, value float64) int {
	n := 0
	for n < len(sorted) && sorted[n]-value < tiny {
		n++
	}
	return n
}
