package model

import (
	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// billOf reads a completion's usage, whose prompt_tokens include the cache.
func billOf(usage gjson.Result) spend.Bill {
	count := func(path string) int64 { return max(usage.Get(path).Int(), 0) }
	bill := spend.Bill{Requests: 1}
	if prompt := count("prompt_tokens"); prompt > 0 {
		read := min(count("prompt_tokens_details.cached_tokens"), prompt)
		write := min(count("prompt_tokens_details.cache_write_tokens"), prompt-read)
		// Google leaves reasoning out of completion_tokens, but not out of the total.
		output := max(count("completion_tokens"), count("total_tokens")-prompt)
		bill.Usage = &record.Usage{Input: prompt - read - write, CacheRead: read, CacheWrite: write, Output: output}
	}
	if cost := usage.Get("cost"); cost.Type == gjson.Number && cost.Num >= 0 && cost.Num < 1e9 {
		// With the user's own provider key, OpenRouter's cost is only its fee.
		if usage.Get("is_byok").Bool() {
			cost.Num += usage.Get("cost_details.upstream_inference_cost").Num
		}
		bill.CostUSD = &cost.Num
	}
	return bill
}
