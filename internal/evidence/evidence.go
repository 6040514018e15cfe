// Package evidence makes the short texts that back a check's result or a finding.
// Each is bounded, because it is stored with the run and may come from a huge output.
package evidence

import (
	"fmt"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/record"
)

const (
	// Size bounds the evidence or the error of a check, in bytes.
	Size = 2000
	// maxQuote bounds a quotation, in bytes.
	maxQuote = 200
)

// Result returns the result of a check that is either met or not.
func Result(name string, passed bool, evidence string) record.CheckResult {
	score := 0.0
	if passed {
		score = 1
	}
	return record.CheckResult{Name: name, Passed: passed, Score: &score, Evidence: evidence}
}

// Decided is Result for a check that the caller names later, with formatted evidence.
func Decided(passed bool, format string, args ...any) record.CheckResult {
	return Result("", passed, fmt.Sprintf(format, args...))
}

// Undecided returns the result of a check that could not be decided. It has no
// score, since to count it as failed would blame the agent for a fault of the suite.
func Undecided(format string, args ...any) record.CheckResult {
	return record.CheckResult{Error: clip.Ends(fmt.Sprintf(format, args...), Size)}
}

// Quote returns the start of text on one line, in backticks. It shares no
// memory with text, which may be part of a huge line.
func Quote(text string) string {
	text = strings.TrimSpace(text)
	more := ""
	if len(text) > maxQuote {
		text, more = text[:maxQuote], " ..."
		// Cut at a space: half of an API key would not be recognised later, when secrets are blanked.
		if space := strings.LastIndexAny(text, " \t\n"); space > 0 {
			text = text[:space]
		}
	}
	return "`" + strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " ") + more + "`"
}

// LineAt returns the line of text that holds the offset, and the text after it.
func LineAt(text string, offset int) (line, rest string) {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	line, rest, _ = strings.Cut(text[start:], "\n")
	return strings.TrimSuffix(line, "\r"), rest
}
