package stats

import "gonum.org/v1/gonum/stat/distuv"

// RateInterval is the Clopper-Pearson 95% interval for count out of n. Wilson's
// is shorter, but covers too seldom near 0 and 1, where pass rates often lie.
func RateInterval(count, n int) (low, high float64) {
	return rateLow(count, n), 1 - rateLow(n-count, n)
}

func rateLow(count, n int) float64 {
	if count == 0 {
		return 0
	}
	return distuv.Beta{Alpha: float64(count), Beta: float64(n - count + 1)}.Quantile(Alpha / 2)
}

// AllOf is the chance that k runs drawn from n are all among a given count of
// them. It is the unbiased estimate behind pass@k (Chen et al. 2021) and pass^k.
func AllOf(k, count, n int) float64 {
	chance := 1.0
	for i := range k {
		chance *= float64(max(0, count-i)) / float64(n-i)
	}
	return chance
}

// TooManyUnknown reports whether so few of a condition's runs have a figure that
// those may not speak for the rest. Equal shares in two conditions are no comfort:
// whether a run has it depends on its work, such as on starting a subagent.
func TooManyUnknown(known, runs int) bool { return runs-known >= 2 && 5*(runs-known) >= runs }
