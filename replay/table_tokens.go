package replay

import (
	"slices"
	"strings"

	"github.com/bench/bench/record"
)

// roundingSlack is how far a total may fall short of its parts because it was rounded.
const roundingSlack = 0.02

// normalizeTokens converts a table's tokens to bench's meaning: four parts that do not
// overlap (input, cache reads, cache writes, output), and a total of all four.
func (t *table) normalizeTokens() {
	if t.inputHasCached() {
		for _, run := range t.runs {
			if _, known := run.Metrics[record.InputTokens]; known {
				run.Metrics[record.InputTokens] -= cachedIn(run.Metrics)
			}
		}
		t.note("The column %s includes the cached tokens, so they were taken out of the input tokens.", t.heading(record.InputTokens))
	}
	hasTotal := t.heading(record.Tokens) != ""
	switch {
	case hasTotal && slices.ContainsFunc(t.runs, totalFallsShort):
		for _, run := range t.runs {
			if total, known := run.Metrics[record.Tokens]; known {
				run.Metrics[record.Tokens] = max(total, sumOfParts(run.Metrics))
			}
		}
		t.note("The column %s is less than its parts, so their sum was taken as the tokens.", t.heading(record.Tokens))
	case hasTotal || len(t.tokenParts()) == 0:
	case t.partsAreWhole():
		parts := t.tokenParts()
		for _, run := range t.runs {
			if !slices.ContainsFunc(parts, func(part record.Metric) bool { _, known := run.Metrics[part]; return !known }) {
				run.Metrics[record.Tokens] = sumOfParts(run.Metrics)
			}
		}
		t.note("The table has no total of tokens, so the sum of its parts was taken.")
	default:
		t.note("The table has only a part of the tokens, so the tokens are unknown. Add a column total_tokens, with the cached ones.")
	}
}

var allTokenParts = []record.Metric{record.InputTokens, record.CacheReadTokens, record.CacheWriteTokens, record.OutputTokens}

// tokenParts returns the parts for which some run has a value.
func (t *table) tokenParts() []record.Metric {
	return slices.DeleteFunc(slices.Clone(allTokenParts), func(part record.Metric) bool {
		return !slices.ContainsFunc(t.runs, func(run *record.Run) bool { _, known := run.Metrics[part]; return known })
	})
}

func cachedIn(m record.Metrics) float64 {
	return m[record.CacheReadTokens] + m[record.CacheWriteTokens]
}

func sumOfParts(m record.Metrics) float64 {
	return m[record.InputTokens] + cachedIn(m) + m[record.OutputTokens]
}

func totalFallsShort(run *record.Run) bool {
	total, known := run.Metrics[record.Tokens]
	return known && total < (1-roundingSlack)*sumOfParts(run.Metrics)
}

// inputHasCached reports whether the input tokens count the cached ones too, as
// OpenAI's do and Anthropic's do not. The figures decide if they can, and else the names.
func (t *table) inputHasCached() bool {
	cached, overlap, apart := false, false, false
	for _, run := range t.runs {
		m := run.Metrics
		input, known := m[record.InputTokens]
		if !known || cachedIn(m) == 0 {
			continue
		}
		if cachedIn(m) > input {
			return false
		}
		cached, overlap = true, overlap || totalFallsShort(run)
		apart = apart || m[record.Tokens] == sumOfParts(m)
	}
	input, cache := columnKey(t.heading(record.InputTokens)), columnKey(t.heading(record.CacheReadTokens))
	named := strings.Contains(input, "prompt") || !strings.Contains(input, "uncached") && (strings.Contains(cache, "cached") || strings.HasSuffix(cache, "cache_tokens"))
	return cached && (overlap || named && !apart)
}

// partsAreWhole reports whether the parts that the table has add up to all the tokens.
// An agent reads far more than it writes. So if a table has less input than output and
// no cache columns, its input must be the uncached part alone.
func (t *table) partsAreWhole() bool {
	parts := t.tokenParts()
	read, written := 0.0, 0.0
	for _, run := range t.runs {
		read += run.Metrics[record.InputTokens] + run.Metrics[record.CacheReadTokens]
		written += run.Metrics[record.OutputTokens]
	}
	has := func(part record.Metric) bool { return slices.Contains(parts, part) }
	if !has(record.InputTokens) || !has(record.OutputTokens) {
		return false
	}
	return has(record.CacheReadTokens) || !has(record.CacheWriteTokens) && (read >= written || strings.Contains(columnKey(t.heading(record.InputTokens)), "prompt"))
}
