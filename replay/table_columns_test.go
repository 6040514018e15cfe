package replay

import (
	"fmt"
	"strings"
	"testing"
)

func TestTableColumnsOfOtherTools(t *testing.T) {
	for _, c := range []struct{ header, row, metrics, note string }{
		{"total_tokens,input_tokens,total_cost_usd,duration_ms", `4000,10,0.5,"7,500"`, "cost_usd:0.5 input_tokens:10 seconds:7.5 tokens:4000", "total_tokens as tokens"},
		{"totalTokens,costUSD,wallClockSeconds,numTurns,n_tool_calls", "9,1,2,3,4", "cost_usd:1 rounds:3 seconds:2 tokens:9 tool_calls:4", "numTurns as rounds"},
		{"Tokens (k),Cost ($),Time (min),Score (%)", "1.5,2,3,85", "cost_usd:2 score:0.85 seconds:180 tokens:1500", "Time (min) as seconds"},
		{"success,cost_cents,Duration in ms", "true,50,20", "cost_usd:0.5 score:1 seconds:0.02", "success as passed"},
		{"tokens,total_tokens", "5,900", "tokens:900", "not used: tokens."},
		{"duration_ms,seconds", "900,1", "seconds:1", "not used: duration_ms."},
		{"score,Cost (€),duration,api_ms,tokens_per_turn,tokens/s,num_passed", "1,2,3,4,5,6,7", "score:1", "not used: Cost (€), duration, api_ms, tokens_per_turn, tokens/s, num_passed."},

		{"input_tokens", "100", "input_tokens:100", "only a part of the tokens"},
		{"input_tokens,output_tokens", "100,3000", "input_tokens:100 output_tokens:3000", "only a part of the tokens"},
		{"prompt_tokens,completion_tokens", "900,100", "input_tokens:900 output_tokens:100 tokens:1000", "sum of its parts"},
		{"prompt_tokens,completion_tokens", "900,", "input_tokens:900", "only a part of the tokens"},
		{"prompt_tokens,cached_tokens,completion_tokens", "900,800,100", "cache_read_tokens:800 input_tokens:100 output_tokens:100 tokens:1000", "includes the cached"},
		{"total_tokens,input_tokens,cache_read_tokens,output_tokens", "1000,900,800,100", "cache_read_tokens:800 input_tokens:100 output_tokens:100 tokens:1000", "includes the cached"},
		{"total_tokens,input_tokens,cached_tokens,output_tokens", "1800,900,800,100", "cache_read_tokens:800 input_tokens:900 output_tokens:100 tokens:1800", ""},
		{"input_tokens,cache_read_input_tokens,cache_creation_input_tokens,output_tokens", "900,800,50,100", "cache_read_tokens:800 cache_write_tokens:50 input_tokens:900 output_tokens:100 tokens:1850", "sum of its parts"},
		{"total_tokens,input_tokens,cache_read_tokens,output_tokens", "110,10,8000,100", "cache_read_tokens:8000 input_tokens:10 output_tokens:100 tokens:8110", "less than its parts"},
	} {
		e, runs, err := readTable(strings.NewReader("variant,"+c.header+"\nplain,"+c.row+"\n"), "runs.csv")
		must(t, err)
		if got := fmt.Sprint(runs[0].Metrics); got != "map["+c.metrics+"]" || !strings.Contains(strings.Join(e.Notes, " "), c.note) {
			t.Errorf("%s: got %s with %q, want %s with %q", c.header, got, e.Notes, c.metrics, c.note)
		}
	}
}
