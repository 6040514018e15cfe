package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is the chance of any false claim that an experiment may take.
const Alpha = 0.05

// A Budget is one test's share of Alpha (Bonferroni), spread over the looks
// that the test gets. Every look has the same Threshold (Pocock 1977), and its
// interval holds at all looks at once (Jennison and Turnbull 1989), whatever
// makes the experiment stop.
type Budget struct {
	// Threshold is the unadjusted p below which a look is significant.
	Threshold float64

	share float64
	gaps  []float64 // between successive looks, in log sample size
}

// NewBudget returns the budget of a test that may spend share times Alpha.
// looks holds the rising sample sizes at which it is made, if more than one.
func NewBudget(share float64, looks []int) Budget {
	b := Budget{Threshold: share * Alpha, share: share}
	for i := 1; i < len(looks); i++ {
		b.gaps = append(b.gaps, math.Log(float64(looks[i])/float64(looks[i-1])))
	}
	// adjust is nearly proportional to p, so this converges in a few steps.
	for range 50 {
		scale := Alpha / b.adjust(b.Threshold)
		b.Threshold *= scale
		if math.Abs(scale-1) < tiny {
			break
		}
	}
	return b
}

// adjust turns the p of one look into the smallest Alpha that would make it
// significant. That takes the chance that any look reaches p. The first gaps
// add to it by Efron's (1997) length formula, which is close for
// a few looks; the rest by Siegmund's (1985) approximation, which is close for
// many. Numerical integration was rejected: it takes milliseconds for each p.
func (b Budget) adjust(p float64) float64 {
	const few = 2
	if len(b.gaps) == 0 || p == 0 || p >= b.share {
		return min(1, p/b.share)
	}
	z := -distuv.UnitNormal.Quantile(p / 2)
	density := distuv.UnitNormal.Prob(z)
	for i, gap := range b.gaps {
		if i < few {
			angle := math.Acos(math.Exp(-gap / 2))
			p += 2 * density * math.Erf(z*angle/(2*math.Sqrt2)) / z
		} else {
			p += z * density * gap * overshoot(z*math.Sqrt(gap))
		}
	}
	return min(1, p/b.share)
}

// overshoot is Siegmund's ν, in the closed form of Siegmund and Yakir (2007).
func overshoot(x float64) float64 {
	below := distuv.UnitNormal.CDF(x / 2)
	return (2 / x) * (below - 0.5) / (x/2*below + distuv.UnitNormal.Prob(x/2))
}

// Critical is the effect, in standard errors, that is just significant.
func (b Budget) Critical(df float64) float64 { return critical(b.Threshold, df) }

// Detectable is the effect, in standard errors, that is found 4 times in 5.
func (b Budget) Detectable(df float64) float64 { return b.Critical(df) + student(df).Quantile(0.8) }
