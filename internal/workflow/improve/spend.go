package improve

import (
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/runner"
)

func budgetOf(limits runner.Limits) spend.Budget {
	return spend.Budget{Tokens: limits.MaxTokens, CostUSD: limits.MaxCost}
}

// within reports whether spent has reached neither limit.
func within(limits runner.Limits, spent spend.Amount) bool {
	_, reached := budgetOf(limits).Reached(spent)
	return !reached
}
