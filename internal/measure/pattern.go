package measure

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/record"
)

// compiled holds each regexp by its source, since thousands of runs share a few checks.
var compiled sync.Map

func compilePattern(source string) (*regexp.Regexp, error) {
	if re, ok := compiled.Load(source); ok {
		return re.(*regexp.Regexp), nil
	}
	re, err := regexp.Compile(source)
	if err == nil {
		compiled.Store(source, re)
	}
	return re, err
}

// findLine quotes the line of text in which the first match starts; "" if there is none.
func findLine(re *regexp.Regexp, text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n") // as a terminal writes them
	match := re.FindStringIndex(text)
	if match == nil {
		return ""
	}
	line, _ := lineAt(text, match[0])
	return quote(line)
}

// A backlog puts off the search for a Pattern's output, which ignores case and
// so takes some twenty times as long as to parse the text. The match is nearly
// always in the output of the command that matched, and without such a command
// it is not needed at all.
type backlog struct {
	texts []string
	size  int
	found string
}

func (b *backlog) add(re *regexp.Regexp, text string, size int) {
	const maxSize, overhead = 1 << 20, 256
	if re == nil || b.found != "" {
		return
	}
	b.texts = append(b.texts, text)
	if b.size += size + overhead; b.size > maxSize {
		b.search(re)
	}
}

func (b *backlog) searchLatest(re *regexp.Regexp) {
	if last := len(b.texts) - 1; last >= 0 {
		if b.found, b.texts = findLine(re, b.texts[last]), b.texts[:last]; b.found != "" {
			b.texts = nil
		}
	}
}

// search empties the backlog, latest text first, and returns the match if there has been one.
func (b *backlog) search(re *regexp.Regexp) string {
	for _, text := range slices.Backward(b.texts) {
		if b.found = findLine(re, text); b.found != "" {
			break
		}
	}
	b.texts, b.size = nil, 0
	return b.found
}

// workingText is the command without the calls that failed, asked for help, read
// the guidance or only printed their own words, unless the pattern is about those.
func (k *checker) workingText(a *action) string {
	if len(a.calls) == 0 && a.succeeded() && !strings.HasPrefix(strings.TrimSpace(a.Command), "#") {
		return a.Command // not Bash
	}
	var text strings.Builder
	for i := range a.calls {
		c := &a.calls[i]
		wanted := strings.Contains(k.Pattern.Command, c.Program)
		if !c.ok || c.Text == "" || c.consults && k.scored || c.isEcho() && !wanted || c.help && !strings.Contains(k.Pattern.Command, "help") {
			continue
		}
		if text.Len() > 0 && c.Join != ";" {
			text.WriteString(" " + c.Join + " ")
		} else if text.Len() > 0 {
			text.WriteString("; ")
		}
		text.WriteString(c.Text)
	}
	return text.String()
}

func (k *checker) patternResult() record.CheckResult {
	switch {
	case k.command != nil && k.seen == "":
		return record.Decided(k.Name, false, "no successful command matches "+quote(k.Pattern.Command))
	case k.output != nil && k.backlog.search(k.output) == "":
		return record.Decided(k.Name, false, "no output or text matches "+quote(k.Pattern.Output))
	}
	return record.Decided(k.Name, true, strings.TrimSpace(k.seen+" "+k.backlog.found))
}
