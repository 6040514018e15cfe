package stats

import (
	"math"
	"slices"
	"testing"
)

// The reference values are from SciPy 1.17.1 and statsmodels 0.15.0, by the call
// named beside each.

func task(baseline, treated []float64) Task {
	return Task{slices.Sorted(slices.Values(baseline)), slices.Sorted(slices.Values(treated))}
}

func paired(baseline, treated []float64) []Task {
	var tasks []Task
	for i := range baseline {
		tasks = append(tasks, task(baseline[i:i+1], treated[i:i+1]))
	}
	return tasks
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func wholeBudget() Budget { return NewBudget(1, nil) }

func TestOneTaskIsWelchsTest(t *testing.T) {
	// ttest_ind(treated, baseline, equal_var=False)
	fit := Within([]Task{task(
		[]float64{41.3, 52.9, 47.2, 60.4, 38.7, 55.1, 49.6, 44.8},
		[]float64{35.2, 39.9, 33.4, 41.301, 37.6, 30.8, 36.5, 42.7})})
	got := fit.Test(wholeBudget(), 0)
	near(t, "df", fit.DF, 10.96429989691116, 1e-9)
	near(t, "p", got.P, 0.0023197004440000456, 1e-6)
	near(t, "low", got.Low, -18.040726402804857, 1e-6)
	near(t, "high", got.High, -5.109023597195141, 1e-6)
}

func TestOneRunATaskIsThePairedTest(t *testing.T) {
	// ttest_rel(treated, baseline)
	tasks := paired(
		[]float64{10.2, 25.7, 8.1, 40.3, 17.9, 31.4, 12.6, 22.2, 5.5, 28.8},
		[]float64{9.1, 21.2, 8.101, 33.9, 18.8, 27.0, 10.1, 22.9, 4.2, 24.3})
	for name, fit := range map[string]Fit{"within": Within(tasks), "across": Across(tasks, Within(tasks))} {
		got := fit.Test(wholeBudget(), 0)
		near(t, name+" df", fit.DF, 9, 1e-9)
		near(t, name+" p", got.P, 0.018191459284836203, 1e-6)
		near(t, name+" low", got.Low, -4.124545845985602, 1e-6)
		near(t, name+" high", got.High, -0.4952541540143969, 1e-6)
	}
}

func TestUnevenTasksAreLeastSquares(t *testing.T) {
	// OLS(value, [condition, task dummies]).fit(cov_type="HC2")
	fit := Within([]Task{
		task([]float64{1.2, 1.9, 2.4}, []float64{0.8, 1.1}),
		task([]float64{5.0, 5.6}, []float64{4.1, 4.9, 5.2, 3.7}),
		task([]float64{9.3}, []float64{8.1, 8.8}),
		task([]float64{3.3, 2.7, 3.9, 3.1}, []float64{3.0, 2.2, 2.5}),
	})
	near(t, "effect", fit.Effect, -0.7932170542635643, 1e-12)
	near(t, "noise", fit.Noise, 0.18622009494608266, 1e-12)
}

func TestBlocksThatDifferArePaired(t *testing.T) {
	// ttest_rel(treated, baseline), as in TestOneRunATaskIsThePairedTest
	baseline := []float64{10.2, 25.7, 8.1, 40.3, 17.9, 31.4, 12.6, 22.2, 5.5, 28.8}
	treated := []float64{9.1, 21.2, 8.101, 33.9, 18.8, 27.0, 10.1, 22.9, 4.2, 24.3}
	tasks := []Task{task(baseline, treated)}
	near(t, "p", InBlocks(tasks, paired(baseline, treated)).Test(wholeBudget(), 0).P, 0.018191459284836203, 1e-6)
	slices.Reverse(treated)
	near(t, "noise of blocks that do not differ", InBlocks(tasks, paired(baseline, treated)).Noise, Within(tasks).Noise, 0)
}

func TestTotalCountsOnlyTheRepeatsAsNoise(t *testing.T) {
	fit := Total([]Task{task([]float64{100, 104}, []float64{150, 156}), task([]float64{3, 3}, []float64{1, 1})})
	near(t, "effect", fit.Effect, (51-2)/2.0, 1e-12)
	near(t, "noise", fit.Noise, math.Sqrt(4+9)/2, 1e-12)
	near(t, "df", fit.DF, 13*13/(16.0+81), 1e-12)
}

func TestPIsNeverBelowAnExactTests(t *testing.T) {
	for _, c := range []struct {
		call  string
		tasks []Task
		want  float64
	}{
		{"mannwhitneyu, 3 a side", []Task{task([]float64{1, 2, 3}, []float64{104, 105, 106})}, 0.1},
		{"mannwhitneyu, 5 a side", []Task{task([]float64{1, 2, 3, 4, 5}, []float64{106, 107, 108, 109, 110})}, 0.007936507936507936},
		{"fisher_exact", []Task{task([]float64{0, 0, 0, 0, 0}, []float64{1, 1, 1, 1, 1})}, 0.007936507936507936},
		{"binomtest, 7 of 7", paired([]float64{0, 0, 0, 0, 0, 0, 0}, []float64{1, 1.1, 1.2, 1, 1.1, 1.2, 1}), 0.015625},
	} {
		got := Within(c.tasks).Test(wholeBudget(), 0)
		near(t, c.call, got.P, c.want, 1e-9)
		if got.Significant() != (got.Low > 0) {
			t.Errorf("%s: the interval from %v disagrees with p = %v", c.call, got.Low, got.P)
		}
	}
}

func TestTiesDoNotProveThereIsNoNoise(t *testing.T) {
	ones := slices.Repeat([]float64{1}, 30)
	got := Within([]Task{{ones, ones}}).Test(NewBudget(0.4, nil), 1)
	near(t, "p", got.P, 1, 0)
	near(t, "high", got.High, 3.0/30, 0.05)
}

func TestOneValueTellsNoNoise(t *testing.T) {
	fit := Within([]Task{task([]float64{1}, []float64{2, 3, 4})})
	if fit.DF != 0 || fit.Effect != 2 {
		t.Errorf("got %+v, want an effect of 2 with no degrees of freedom", fit)
	}
}

func TestLevelOfRepeatedLooks(t *testing.T) {
	// multivariate_normal.cdf, solved for the level. The first two are in Pocock's table too.
	near(t, "2 looks", NewBudget(1, []int{1, 2}).Threshold, 0.029368, 0.02)
	near(t, "5 looks", NewBudget(1, []int{1, 2, 3, 4, 5}).Threshold, 0.015811, 0.03)
	looks := []int{8, 10, 12, 14, 16, 18, 21, 24, 28, 32, 37, 43, 49, 56, 64, 74, 85, 100}
	b := NewBudget(0.45, looks)
	near(t, "18 looks", b.Threshold, 0.0031457, 0.03)
	near(t, "p at the level", b.adjust(b.Threshold), Alpha, 1e-9)
}

func TestRateInterval(t *testing.T) {
	// binomtest(count, n).proportion_ci()
	for _, c := range []struct {
		count, n  int
		low, high float64
	}{
		{0, 5, 0, 0.5218237501049814},
		{3, 12, 0.05486064452799241, 0.5718584618780997},
		{27, 30, 0.7347115495257919, 0.9788828629702774},
		{30, 30, 0.8842966917779725, 1},
	} {
		low, high := RateInterval(c.count, c.n)
		near(t, "low", low, c.low, 1e-9)
		near(t, "high", high, c.high, 1e-9)
	}
}

func TestAllOf(t *testing.T) {
	near(t, "hypergeom(10, 7, 4).pmf(4)", AllOf(4, 7, 10), 0.16666666666666666, 1e-12)
	near(t, "more than there are", AllOf(4, 3, 10), 0, 0)
}
