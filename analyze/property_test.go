package analyze_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	. "github.com/bench/bench/analyze"
	"github.com/bench/bench/record"
)

const awkwardSamples = 200

func TestRunOrderDoesNotMatter(t *testing.T) {
	for seed := range uint64(awkwardSamples) {
		s := awkwardSample(seed)
		want := Analyze(s.e, s.runs)
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(s.runs), func(i, j int) { s.runs[i], s.runs[j] = s.runs[j], s.runs[i] })
		if got := Analyze(s.e, s.runs); !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: shuffled runs give\n%+v\nwant\n%+v", seed, got, want)
		}
	}
}

func TestSwappingConditionsMirrorsTheVerdict(t *testing.T) {
	mirror := map[Verdict]Verdict{Better: Worse, Worse: Better, Mixed: Mixed, NoDifference: NoDifference, Inconclusive: Inconclusive, Invalid: Invalid}
	// A saving that no check vouches for is cheaper. To take more is worse all the same, unless the other side saved by failing.
	mirrored := func(a, b Verdict) bool {
		unvouched := func(a, b Verdict) bool { return a == Cheaper && (b == Worse || b == Mixed) }
		return b == mirror[a] || unvouched(a, b) || unvouched(b, a)
	}
	seen := map[Verdict]bool{}
	for seed := range uint64(awkwardSamples) {
		s := awkwardSample(seed)
		a, b := s.comparison(), s.swapped().comparison()
		seen[a.Verdict] = true
		if !mirrored(a.Verdict, b.Verdict) || !mirrored(a.General.Verdict, b.General.Verdict) {
			t.Errorf("seed %d: %s %s\nswapped: %s %s", seed, a.Sentence(), a.TasksLikeThese(), b.Sentence(), b.TasksLikeThese())
		}
		for metric, x := range a.Metrics {
			y := b.Metrics[metric]
			if x.Low == nil || y.Low == nil {
				continue
			}
			sum := *x.Low + *y.High
			if info, _ := metric.Info(); info.Relative {
				sum = (1+*x.Low)*(1+*y.High) - 1
			}
			if math.Abs(sum) > 1e-6 || math.Abs(*x.P-*y.P) > 1e-9 {
				t.Errorf("seed %d: %s is %s, and swapped %s", seed, metric, figures(x.Estimate), figures(y.Estimate))
			}
		}
	}
	if len(seen) < len(mirror) {
		t.Errorf("the samples only gave the verdicts %v", seen)
	}
}

func TestIntervalPAndVerdictAgree(t *testing.T) {
	for seed := range uint64(awkwardSamples) {
		s := awkwardSample(seed)
		result, c := Analyze(s.e, s.runs), s.comparison()
		words := []string{c.Sentence(), c.Conclusion(c.Score).String(), c.Conclusion(c.Effort).String(), c.TasksLikeThese().String()}
		data, err := json.Marshal([]any{result, words, c.Notes()}) // refuses NaN and infinities
		if err != nil || strings.Contains(string(data), "%!") || strings.Contains(string(data), "NaN") {
			t.Fatalf("seed %d: %v in %s", seed, err, data)
		}
		for _, e := range estimatesIn(c.Comparison) {
			if e.Low == nil && e.Significant() ||
				e.Low != nil && (e.Significant() != (*e.Low > 0 || *e.High < 0) || *e.Low > *e.Effect || *e.Effect > *e.High) {
				t.Errorf("seed %d: %s", seed, figures(e))
			}
		}
		found := c.Metrics[record.Score].Significant() || c.Metrics[result.Primary].Significant()
		if c.Verdict != Invalid && (c.Verdict != Inconclusive || c.Reason == "") && found != claimsDifference(c.Verdict) || claimsDifference(c.General.Verdict) && !found {
			t.Errorf("seed %d: significant is %v for %s %s", seed, found, c.Sentence(), c.TasksLikeThese())
		}
	}
}

func claimsDifference(v Verdict) bool { return v == Better || v == Worse || v == Cheaper || v == Mixed }

func estimatesIn(c Comparison) []Estimate {
	var all []Estimate
	differences := []*Difference{c.Pass}
	for _, d := range c.Metrics {
		differences = append(differences, &d)
	}
	for _, task := range c.Tasks {
		differences = append(differences, task.Score, task.Effort)
	}
	for _, d := range differences {
		if d != nil {
			all = append(all, d.Estimate)
		}
	}
	for _, e := range []*Estimate{c.General.Score, c.General.Effort} {
		if e != nil {
			all = append(all, *e)
		}
	}
	return all
}

func TestTheUnitOfEffortDoesNotMatter(t *testing.T) {
	for seed := range uint64(awkwardSamples / 4) {
		s := awkwardSample(seed)
		want := s.comparison().Metrics[record.Rounds]
		for _, run := range s.runs {
			run.Metrics[record.Rounds] /= 1024
		}
		if got := s.comparison().Metrics[record.Rounds]; want.P != nil && (math.Abs(*got.P-*want.P) > 1e-6 || math.Abs(*got.Effect-*want.Effect) > 1e-6) {
			t.Errorf("seed %d: got %s, want %s", seed, figures(got.Estimate), figures(want.Estimate))
		}
	}
}

func FuzzAnalyze(f *testing.F) {
	f.Add(uint64(1), 0.0, 1.0)
	f.Add(uint64(2), math.Inf(1), math.NaN())
	f.Add(uint64(3), 5e-324, 1e99)
	f.Add(uint64(4), -1.0, 1e308)
	f.Fuzz(func(t *testing.T, seed uint64, a, b float64) {
		s := awkwardSample(seed)
		for i, run := range s.runs {
			for metric := range run.Metrics {
				if choice := uint64(i) % (2 + seed%5); choice < 2 {
					run.Metrics[metric] = []float64{a, b}[choice]
				}
			}
		}
		Settled(s.e, s.runs, s.e.Agents[0])
		if _, err := json.Marshal([]any{Analyze(s.e, s.runs), Forecast(s.e, s.runs)}); err != nil {
			t.Fatal(err)
		}
	})
}

func benchmarkAnalyze(b *testing.B, tasks, blocks int) {
	rng := rand.New(rand.NewPCG(1, 1))
	s := newSample(tasks, blocks, func(run *record.Run, _ bool) {
		for _, info := range record.AllMetrics[1:] {
			run.Metrics[info.Metric] = math.Round(100 * math.Exp(0.35*rng.NormFloat64()))
		}
	})
	for b.Loop() {
		Analyze(s.e, s.runs)
	}
}

func BenchmarkAnalyze6Runs(b *testing.B)          { benchmarkAnalyze(b, 1, 3) }
func BenchmarkAnalyze10000Runs(b *testing.B)      { benchmarkAnalyze(b, 50, 5000) }
func BenchmarkAnalyze100000Runs(b *testing.B)     { benchmarkAnalyze(b, 50, 50_000) }
func BenchmarkAnalyze100000RunsWide(b *testing.B) { benchmarkAnalyze(b, 10_000, 50_000) }
