package spend

import "github.com/bench/bench/record"

// A Bill is what a provider reported for one or more requests to a model. It is
// stored and priced as exact, whereas an Amount may be a lower bound. So a figure of
// a Bill is nil unless the provider reported it for every request.
type Bill struct {
	Requests int
	Usage    *record.Usage
	CostUSD  *float64
}

// Add adds other to b.
func (b *Bill) Add(other Bill) {
	if other.Requests == 0 {
		return
	}
	sum := other
	if b.Requests > 0 {
		sum = Bill{Requests: b.Requests + other.Requests}
		if b.Usage != nil && other.Usage != nil {
			sum.Usage = new(*b.Usage)
			sum.Usage.Add(*other.Usage)
		}
		if b.CostUSD != nil && other.CostUSD != nil {
			sum.CostUSD = new(*b.CostUSD + *other.CostUSD)
		}
	}
	*b = sum
}
