package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// A Test is an interval for an effect and the p of its being 0. Both are
// adjusted for one Budget, so the interval leaves out 0 exactly when P < Alpha.
type Test struct{ Low, High, P float64 }

// Significant reports whether the interval leaves out 0.
func (t Test) Significant() bool { return t.P < Alpha }

// Test judges the effect, which needs DF above 0. Values that are all alike do
// not prove that there is no noise, so the interval leaves room for a rare run
// that is off by outlier.
func (f Fit) Test(b Budget, outlier float64) Test {
	size, se := math.Abs(f.Effect), f.se()
	p := 1.0
	if size > 0 {
		p = 2 * student(f.DF).Survival(size/se)
	}
	t := Test{P: b.adjust(max(p, f.observed))}
	if p < f.observed && !t.Significant() {
		// Stretch the interval to match the floor under p. Near 1 that would take
		// it to infinity, and at 0.2 it is already well past 0.
		se = max(se, size/critical(min(f.observed, 0.2), f.DF))
	}

	c := b.Critical(f.DF)
	reach := c * max(se, outlier*f.unseen)
	near, far := size-reach, size+reach
	if t.Significant() {
		// A rare outlier can shrink an effect, but the test has ruled out that
		// the conditions are the same, so it may not carry the interval past 0.
		near = max(near, (size-c*se)/4)
	}
	t.Low, t.High = near, far
	if f.Effect < 0 {
		t.Low, t.High = -far, -near
	}
	return t
}

// CanTell reports whether any values at all could be significant in this design.
func (f Fit) CanTell(b Budget) bool { return f.DF > 0 && f.least < b.Threshold }

// CanUse reports whether these values could be significant, had they fallen
// otherwise between the conditions. A test that cannot use its budget makes no
// false claim, so another may have it (Tarone 1990).
func (f Fit) CanUse(b Budget) bool { return f.DF > 0 && f.attainable < b.Threshold }

// se is Noise with an allowance for values that come in steps, such as pass or
// fail. It plays the part of Agresti and Caffo's (2000) added observations.
func (f Fit) se() float64 { return math.Hypot(f.Noise, f.step*f.unseen) }

func student(df float64) distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: df} }

// critical is the value of t whose two-sided p is level.
func critical(level, df float64) float64 { return -student(df).Quantile(level / 2) }
