package improve

import (
	"github.com/bench/bench/internal/known"
	"github.com/bench/bench/runner"
)

// A spend is what something cost, as far as that was reported.
type spend struct {
	Tokens  *float64 `json:"tokens"`
	CostUSD *float64 `json:"cost_usd"`
}

func (s *spend) add(other spend) {
	s.Tokens, s.CostUSD = known.Sum(s.Tokens, other.Tokens), known.Sum(s.CostUSD, other.CostUSD)
}

func (s spend) times(factor float64) spend {
	scale := func(v *float64) *float64 {
		if v == nil {
			return nil
		}
		return new(*v * factor)
	}
	return spend{scale(s.Tokens), scale(s.CostUSD)}
}

func (s spend) within(limits runner.Limits) bool {
	return (limits.MaxCost == 0 || s.CostUSD == nil || *s.CostUSD < limits.MaxCost) &&
		(limits.MaxTokens == 0 || s.Tokens == nil || *s.Tokens < float64(limits.MaxTokens))
}

// leaves returns the limits less s. None falls to 0, which would lift it.
func (s spend) leaves(limits runner.Limits) runner.Limits {
	if limits.MaxCost > 0 && s.CostUSD != nil {
		limits.MaxCost = max(limits.MaxCost-*s.CostUSD, 1e-9)
	}
	if limits.MaxTokens > 0 && s.Tokens != nil {
		limits.MaxTokens = max(limits.MaxTokens-int64(*s.Tokens), 1)
	}
	return limits
}
