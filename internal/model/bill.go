package model

import (
	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// billOf reads the usage of a chat completion or of a response, in both of which the
// prompt's tokens include the cache.
func billOf(usage gjson.Result) spend.Bill {
	// Servers have several names for one count. Some send more than one, with 0 in those
	// that they do not fill in.
	count := func(names ...string) (n int64) {
		for _, name := range names {
			n = max(n, usage.Get(name).Int())
		}
		return n
	}
	bill := spend.Bill{Requests: 1}
	if prompt := count("prompt_tokens", "input_tokens"); prompt > 0 {
		read := min(prompt, count("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens",
			"prompt_cache_hit_tokens", // DeepSeek
			"cached_tokens",           // Moonshot
			"num_cached_tokens",       // Mistral
			"cache_read_input_tokens", // gateways to Anthropic
		))
		write := min(prompt-read, count("prompt_tokens_details.cache_write_tokens", "input_tokens_details.cache_write_tokens",
			"prompt_tokens_details.cache_creation_input_tokens", // Alibaba
			"cache_creation_input_tokens",                       // gateways to Anthropic
		))
		// Google leaves reasoning out of completion_tokens, but not out of the total.
		output := max(count("completion_tokens", "output_tokens"), count("total_tokens")-prompt)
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
