package replay

import (
	"slices"
	"strings"

	"github.com/bench/bench/record"
)

// A column is one of a table's, with what it was understood to hold.
type column struct {
	heading string  // as written
	key     string  // a metric or a field of a run; empty if the column is not used
	perUnit float64 // how many of the column's units make one of the metric's
}

// otherNames has the names that other tools give to our columns, as columnKey
// writes them and without filler words. A name that leaves the unit open, such
// as "duration", is not among them.
var otherNames = map[string][]string{
	"condition":                     {"variant", "arm", "treatment", "configuration"},
	"task":                          {"task_id", "task_name", "instance_id", "eval_id", "eval_name", "case_id"},
	"model":                         {"model_name", "model_id"},
	"agent":                         {"agent_name"},
	"passed":                        {"pass", "success", "resolved", "solved", "correct"},
	string(record.Score):            {"reward", "pass_rate"},
	string(record.Tokens):           {"token"},
	string(record.CostUSD):          {"cost", "usd", "cost_dollars", "usd_cost"},
	string(record.Rounds):           {"turns", "turn", "llm_calls", "api_calls"},
	string(record.ToolCalls):        {"tool_call", "tool_uses", "toolcalls"},
	string(record.InputTokens):      {"prompt_tokens", "prompt_token", "input_token", "tokens_input", "tokens_in", "uncached_input_tokens"},
	string(record.OutputTokens):     {"completion_tokens", "output_token", "tokens_output", "tokens_out"},
	string(record.CacheReadTokens):  {"cache_read_input_tokens", "cache_read", "tokens_cache_read", "cached_tokens", "cached_input_tokens", "cache_tokens"},
	string(record.CacheWriteTokens): {"cache_creation_tokens", "cache_creation_input_tokens", "cache_write_input_tokens", "cache_write", "cache_creation", "tokens_cache_write"},
}

// fillerWords do not change what a column holds: num_turns is turns.
var fillerWords = []string{"total", "n", "num", "number", "of", "count", "used", "usage"}

// timeWords, with a unit, name the time of the whole run: wall_clock_ms, but not api_ms.
var timeWords = []string{"duration", "time", "elapsed", "wall", "clock", "wallclock", "walltime", "run", "runtime", "latency", "execution"}

// units gives, for a word at the end of a name, the metric that it is a unit of.
var units = map[string]struct {
	metric  record.Metric
	perUnit float64
}{
	"ms": {record.Seconds, 1000}, "millis": {record.Seconds, 1000}, "milliseconds": {record.Seconds, 1000},
	"s": {record.Seconds, 1}, "sec": {record.Seconds, 1}, "secs": {record.Seconds, 1}, "seconds": {record.Seconds, 1},
	"mins": {record.Seconds, 1.0 / 60}, "min": {record.Seconds, 1.0 / 60}, "minutes": {record.Seconds, 1.0 / 60},
	"usd": {record.CostUSD, 1}, "cents": {record.CostUSD, 100},
	"k": {record.Tokens, 0.001}, "thousands": {record.Tokens, 0.001},
	"percent": {record.Score, 100}, "pct": {record.Score, 100},
}

func readColumn(heading string) column {
	c := column{heading: strings.ToValidUTF8(strings.TrimSpace(heading), "?"), perUnit: 1}
	if strings.ContainsAny(heading, "€£¥") {
		return c
	}
	words := wordsOf(strings.ReplaceAll(heading, "%", " percent"))
	c.key = keyOf(words)
	if c.key != "" {
		return c
	}
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(fillerWords, word) })
	if key := keyOf(words); key != "" || len(words) == 0 {
		if !isRunKey(key) && key != string(record.Score) { // num_passed and total_score count something else
			c.key = key
		}
		return c
	}
	unit, isUnit := units[words[len(words)-1]]
	name := slices.DeleteFunc(words[:len(words)-1], func(word string) bool { return word == "in" })
	isTime := unit.metric == record.Seconds && len(name) > 0 && includes(timeWords, name, strings.EqualFold)
	if isUnit && (isTime || keyOf(name) == string(unit.metric)) {
		c.key, c.perUnit = string(unit.metric), unit.perUnit
	}
	return c
}

// keyOf returns the column that words name; "" if none.
func keyOf(words []string) string {
	name := strings.Join(words, "_")
	if _, isMetric := record.Metric(name).Info(); isMetric || isRunKey(name) {
		return name
	}
	for key, names := range otherNames {
		if slices.Contains(names, name) {
			return key
		}
	}
	return ""
}

func isRunKey(key string) bool {
	return slices.Contains([]string{"id", "condition", "task", "agent", "model", "repeat", "block", "status", "passed", "skill_used", "findings", "recording"}, key)
}

func (c column) hasOurName() bool { return columnKey(c.heading) == c.key }

func (c column) isFigure() bool {
	_, isMetric := record.Metric(c.key).Info()
	return isMetric || c.key == "passed"
}

// rank decides between two columns of the same key; the higher wins. If a table has
// both total_tokens and tokens, the latter is only a part of the total.
func (c column) rank() int {
	info, _ := record.Metric(c.key).Info()
	switch {
	case info.Relative && slices.Contains(wordsOf(c.heading), "total"):
		return 2
	case c.hasOurName():
		return 1
	}
	return 0
}
