package check

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/evidence"
)

// compiled holds each regexp by its source, since thousands of runs share a few checks.
var compiled sync.Map

func compile(source string) (*regexp.Regexp, error) {
	if re, ok := compiled.Load(source); ok {
		return re.(*regexp.Regexp), nil
	}
	re, err := regexp.Compile(source)
	if err == nil {
		compiled.Store(source, re)
	}
	return re, err
}

func validateRegexps(sources ...string) error {
	for _, source := range sources {
		if _, err := compile(source); err != nil {
			return fmt.Errorf("%w; the syntax is RE2, which has no look-around or back-references", err)
		}
	}
	return nil
}

// validRegexp returns a regexp that has passed validateRegexps, with flags such
// as "(?s)". It returns nil for an empty source.
func validRegexp(flags, source string) *regexp.Regexp {
	if source == "" {
		return nil
	}
	re, _ := compile(flags + source)
	return re
}

// findLine quotes the line of text in which the first match starts; "" if there is none.
func findLine(re *regexp.Regexp, text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n") // as a terminal writes them
	match := re.FindStringIndex(text)
	if match == nil {
		return ""
	}
	line, _ := evidence.LineAt(text, match[0])
	return evidence.Quote(line)
}

// literals returns the longest text that a regexp spells out, for each way to match it.
func literals(source string) []string {
	var texts []string
	for _, way := range spellings(source) {
		longest := slices.MaxFunc(strings.Split(way.text, gap), func(a, b string) int { return len(a) - len(b) })
		texts = append(texts, strings.TrimSpace(longest))
	}
	return texts
}

// mustName reports whether every match of a regexp holds a word for which accept is true.
func mustName(source string, accept func(word string) bool) bool {
	ways := spellings(source)
	return len(ways) > 0 && !slices.ContainsFunc(ways, func(way spelling) bool { return !slices.ContainsFunc(way.words, accept) })
}

// A spelling is one alternative of a regexp, written out as plain text. Each part that can
// vary is replaced by a placeholder.
type spelling struct {
	text  string
	words []string // the names and paths in text
}

// gap stands for any text in a spelling.
const gap = "\x00"

var (
	// spelled holds the spellings of each regexp by its source.
	spelled  sync.Map
	pathWord = regexp.MustCompile(`[\w./-]*\w`)
)

// spellings returns the ways to match a regexp; none if it is empty or wrong.
func spellings(source string) []spelling {
	if source == "" {
		return nil
	}
	if known, ok := spelled.Load(source); ok {
		return known.([]spelling)
	}
	var ways []spelling
	// The parser would change the case of the letters in a regexp that ignores it.
	if re, err := syntax.Parse(strings.ReplaceAll(source, "(?i)", ""), syntax.Perl); err == nil {
		for _, text := range spell(re) {
			ways = append(ways, spelling{text, pathWord.FindAllString(text, -1)})
		}
	}
	spelled.Store(source, ways)
	return ways
}

func spell(re *syntax.Regexp) []string {
	const most = 64
	var texts []string
	switch re.Op {
	case syntax.OpLiteral:
		return []string{string(re.Rune)}
	case syntax.OpEmptyMatch:
		return []string{""}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return []string{"."} // as in run.py, where the author left the backslash out
	case syntax.OpCapture:
		return spell(re.Sub[0])
	case syntax.OpCharClass: // the parser makes one of a choice such as 41|42
		const few = 4
		for i := 0; i < len(re.Rune); i += 2 {
			for r := re.Rune[i]; r <= re.Rune[i+1]; r++ {
				texts = append(texts, string(r))
				if len(texts) > few {
					return []string{gap}
				}
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			texts = append(texts, spell(sub)...)
		}
	case syntax.OpConcat:
		texts = []string{""}
		for _, sub := range re.Sub {
			ends := spell(sub)
			if len(texts)*len(ends) > most {
				ends = []string{gap}
			}
			var longer []string
			for _, start := range texts {
				for _, end := range ends {
					longer = append(longer, start+end)
				}
			}
			texts = longer
		}
	}
	if len(texts) == 0 || len(texts) > most {
		return []string{gap}
	}
	return texts
}
