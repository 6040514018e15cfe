package schedule

import (
	"fmt"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// PriceAdvice is the remedy for --max-cost with an agent that reports no cost.
const PriceAdvice = "add --price input=3,output=15 (US dollars per million tokens), or use --max-tokens"

// maxCutShort is how many runs may be cut short while no run at all has reported
// the figure that the budget limits.
const maxCutShort = 4

// An account is the reported spending, with what is needed to estimate the rest.
// Most agents report their totals only at the end, so a run that is cut short
// reports nothing. Those are the most expensive runs, and a budget must count them.
type account struct {
	reported spend.Amount

	pricedTokens  float64 // the tokens whose cost was reported too
	largestTokens float64 // the tokens of the largest run
	unreported    int     // the runs that did work and reported neither figure
	cutShort      int     // the runs that met a limit
}

func (a *account) add(amount spend.Amount) {
	a.reported.Add(amount)
	if amount.Tokens == nil {
		return
	}
	a.largestTokens = max(a.largestTokens, *amount.Tokens)
	if amount.CostUSD != nil {
		a.pricedTokens += *amount.Tokens
	}
}

func (a *account) addRun(run *record.Run) {
	amount := spend.OfRun(run)
	a.add(amount)
	if amount == (spend.Amount{}) && (run.Counts() || usedTools(run)) {
		a.unreported++
	}
	if run.Status == record.Limit {
		a.cutShort++
	}
}

// estimate takes each run that reported nothing to be as large as the largest,
// and prices tokens of unknown cost at the average price of the others.
func (a account) estimate() spend.Amount {
	total := a.reported
	if total.Tokens != nil {
		total.Tokens = new(*total.Tokens + float64(a.unreported)*a.largestTokens)
	}
	if a.pricedTokens > 0 {
		total.CostUSD = new(*total.CostUSD * (*total.Tokens / a.pricedTokens))
	}
	return total
}

func usedTools(run *record.Run) bool { return run.Metrics[record.ToolCalls] > 0 }

// checkBudgetIsKept fails if the agent does not report the figure that the budget
// limits, because the limit would then never be reached. One run that ended by
// itself is proof of that. Runs that were cut short are proof only if there are
// several, and nothing in the whole experiment has reported the figure.
func checkBudgetIsKept(budget spend.Budget, a *Attempt, total account) error {
	var reported spend.Amount
	var who string
	switch {
	case a.Run.Status == record.Completed && a.Cutoff != AnswerKnown:
		reported, who = spend.OfRun(a.Run), a.Run.ID
	case a.Run.Status == record.Limit && total.cutShort >= maxCutShort:
		reported, who = total.reported, fmt.Sprintf("%d runs were cut short and", total.cutShort)
	default:
		return nil
	}
	switch {
	case budget.CostUSD > 0 && reported.CostUSD == nil:
		return fmt.Errorf("%s reported no cost, so --max-cost cannot be kept: %s", who, PriceAdvice)
	case budget.Tokens > 0 && reported.Tokens == nil:
		return fault.Environment("%s reported no tokens, so --max-tokens cannot be kept; limit --runs instead", who)
	}
	return nil
}
