// Package spend adds up tokens and money, and compares them with a budget.
//
// Many agents report only one of the two figures, and some report neither. A
// figure that was not reported is nil and never zero, so that missing data
// cannot pass for a free run.
package spend

import (
	"cmp"

	"github.com/bench/bench/record"
)

// An Amount is what some work used, as far as that was reported.
type Amount struct {
	Tokens  *float64 `json:"tokens"`
	CostUSD *float64 `json:"cost_usd"`
}

// Of returns the amount for a usage and a cost, either of which may be nil.
func Of(usage *record.Usage, costUSD *float64) Amount {
	a := Amount{CostUSD: costUSD}
	if usage != nil {
		a.Tokens = new(float64(usage.Total()))
	}
	return a
}

// OfRun returns what a run's agent used. It leaves out the judge.
func OfRun(run *record.Run) Amount {
	figure := func(m record.Metric) *float64 {
		if v, ok := run.Metrics[m]; ok {
			return &v
		}
		return nil
	}
	return Amount{figure(record.Tokens), figure(record.CostUSD)}
}

// Add adds other to a. A figure stays nil only if it is nil in both.
func (a *Amount) Add(other Amount) {
	a.Tokens, a.CostUSD = Sum(a.Tokens, other.Tokens), Sum(a.CostUSD, other.CostUSD)
}

// Times returns a with both figures multiplied by factor.
func (a Amount) Times(factor float64) Amount {
	scale := func(v *float64) *float64 {
		if v == nil {
			return nil
		}
		return new(*v * factor)
	}
	return Amount{scale(a.Tokens), scale(a.CostUSD)}
}

// A Budget is the most that may be spent. A field that is zero sets no limit.
type Budget struct {
	Tokens  int64
	CostUSD float64
}

// Reached reports whether spent has reached either limit, and names the flag
// that sets that limit.
func (b Budget) Reached(spent Amount) (flag string, reached bool) {
	switch {
	case b.CostUSD > 0 && spent.CostUSD != nil && *spent.CostUSD >= b.CostUSD:
		return "--max-cost", true
	case b.Tokens > 0 && spent.Tokens != nil && *spent.Tokens >= float64(b.Tokens):
		return "--max-tokens", true
	}
	return "", false
}

// Less returns what is left of b after spent. A limit that is used up stays
// just above zero, because zero would mean no limit.
func (b Budget) Less(spent Amount) Budget {
	if b.CostUSD > 0 && spent.CostUSD != nil {
		b.CostUSD = max(b.CostUSD-*spent.CostUSD, 1e-9)
	}
	if b.Tokens > 0 && spent.Tokens != nil {
		b.Tokens = max(b.Tokens-int64(*spent.Tokens), 1)
	}
	return b
}

// Sum adds whichever of a and b are known. It is nil if neither is.
func Sum(a, b *float64) *float64 {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}
