package check

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// patternKind is skillpack's check. Some command must match one regexp, and some
// output or message the other, in any step.
var patternKind = kind{
	key:     "pattern",
	field:   func(c record.Check) any { return c.Pattern },
	subject: func(c record.Check) string { return c.Pattern.Command },
	validate: func(c *record.Check) error {
		if *c.Pattern == (record.Pattern{}) {
			return errors.New("a pattern needs a command or an output")
		}
		return validateRegexps(c.Pattern.Command, c.Pattern.Output)
	},
	watch: func(c record.Check, scored bool) watcher {
		return &patternWatcher{
			Pattern: c.Pattern, scored: scored,
			command: validRegexp("(?s)", c.Pattern.Command), texts: lazySearch{re: validRegexp("(?is)", c.Pattern.Output)},
		}
	},
	wants: func(c record.Check) []string { return literals(c.Pattern.Output) },
	needs: func(c record.Check, s skillFiles) bool {
		return mustName(c.Pattern.Command, s.hasCommand) || mustName(c.Pattern.Output, s.hasPath)
	},
}

type patternWatcher struct {
	*record.Pattern
	scored  bool
	command *regexp.Regexp // nil if any run will do
	ranBy   string         // the first step that matched command
	texts   lazySearch
}

func (w *patternWatcher) said(text string) { w.texts.add(text, len(text)) }

func (w *patternWatcher) step(s Step) {
	if s.Ended() && !s.Error {
		w.texts.add(s.output(w.scored), len(s.Output)+len(s.Input))
	}
	if w.ranBy == "" && w.command != nil && s.Tool == transcript.ToolBash && !s.excluded(w.scored) && w.command.MatchString(w.workingText(s)) {
		w.ranBy = s.Describe()
		w.texts.searchLatest()
	}
}

// workingText returns the step's command without the calls that failed or read the
// guidance. Calls for help and of echo are left out too, unless the pattern names them.
func (w *patternWatcher) workingText(s Step) string {
	if len(s.Calls) == 0 && s.Succeeded() && !strings.HasPrefix(strings.TrimSpace(s.Command), "#") {
		return s.Command // it is in another shell's syntax
	}
	var text strings.Builder
	for _, c := range s.Calls {
		unwanted := c.IsEcho() && !strings.Contains(w.Command, c.Program) || c.AsksHelp && !strings.Contains(w.Command, "help")
		if !c.OK || c.Text == "" || c.ReadsGuidance && w.scored || unwanted {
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

func (w *patternWatcher) result(string) record.CheckResult {
	switch {
	case w.command != nil && w.ranBy == "":
		return evidence.Decided(false, "no successful command matches %s", evidence.Quote(w.Command))
	case w.texts.re != nil && w.texts.search() == "":
		return evidence.Decided(false, "no output or text matches %s", evidence.Quote(w.Output))
	}
	return evidence.Decided(true, "%s", strings.TrimSpace(w.ranBy+" "+w.texts.found))
}

// A lazySearch holds texts back, to search them only when it must. A search that
// ignores case takes some twenty times as long as to parse the text. The match is
// nearly always in the output of the command that matched, and without such a
// command no search is needed.
type lazySearch struct {
	re    *regexp.Regexp // nil if there is nothing to find
	texts []string
	size  int // the bytes that texts keeps in memory
	found string
}

func (l *lazySearch) add(text string, size int) {
	const maxSize, overhead = 1 << 20, 256
	if l.re == nil || l.found != "" {
		return
	}
	l.texts, l.size = append(l.texts, text), l.size+size+overhead
	if l.size > maxSize {
		l.search()
	}
}

func (l *lazySearch) searchLatest() {
	last := len(l.texts) - 1
	if last < 0 {
		return
	}
	l.found, l.texts = findLine(l.re, l.texts[last]), l.texts[:last]
	if l.found != "" {
		l.texts = nil
	}
}

// search goes through the waiting texts, latest first, and returns the match if there has been one.
func (l *lazySearch) search() string {
	for _, text := range slices.Backward(l.texts) {
		l.found = findLine(l.re, text)
		if l.found != "" {
			break
		}
	}
	l.texts, l.size = nil, 0
	return l.found
}
