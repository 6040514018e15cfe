package demo

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bench/bench/internal/shell"
)

// maxOptions bounds the options that the stand-in adds to a command.
const maxOptions = 3

// A parsedTask is what the stand-in makes of a prompt.
type parsedTask struct {
	text     string // in lower case
	words    []string
	verb     string   // its first word that means something
	programs []string // words that may name the program to use
	values   []taskValue
	output   string // the file that it asks to have written
}

// A taskValue is a word that could be an argument: quoted, or with a digit or a dot.
type taskValue struct {
	text string
	at   int
}

var (
	programPattern = regexp.MustCompile("(?:\\b(?i:with|using|use|run|ask|have|make|does)(?: the| one)? `?|`)([a-z][a-z0-9_-]*)")
	valuePattern   = regexp.MustCompile("\"([^\"\n]+)\"|`([^`\n]+)`|([\\w/-]*(?:\\.\\w|\\d)(?:[\\w./-]*\\w)?)")
	outputPattern  = regexp.MustCompile("(?i)\\b(?:write|save|put|store)\\b[^.]* (?:to|in|into|as) `?(\\w[\\w-]*\\.\\w+)")
)

// splitPrompt separates guidance that was put in the prompt from the task. If a Markdown
// heading comes before the last paragraph, only that paragraph is the task.
func splitPrompt(prompt string) (preamble, task string) {
	prompt = strings.TrimSpace(prompt)
	if i := strings.LastIndex(prompt, "\n\n"); i >= 0 && strings.Contains("\n"+prompt[:i], "\n#") {
		return prompt[:i], prompt[i+2:]
	}
	return "", prompt
}

func readTask(text string) parsedTask {
	t := parsedTask{text: strings.ToLower(text), words: stems(text)}
	for _, m := range programPattern.FindAllStringSubmatch(text, 8) {
		if len(m[1]) > 1 && !commonWord(m[1]) && !slices.Contains(t.programs, m[1]) {
			t.programs = append(t.programs, m[1])
		}
	}
	if m := outputPattern.FindStringSubmatch(text); m != nil {
		t.output = m[1]
		// The sentence about where to write the answer is left out, since its words would
		// match options by accident.
		if before, _, _ := strings.Cut(text, m[0]); strings.Contains(before, ". ") || strings.HasSuffix(before, ".\n") {
			t.words = stems(before)
		}
	}
	for _, at := range valuePattern.FindAllStringIndex(text, 32) {
		if value := strings.Trim(text[at[0]:at[1]], "\"`"); value != t.output && !slices.Contains(t.programs, value) {
			t.values = append(t.values, taskValue{value, at[0]})
		}
	}
	for _, word := range plainWords(text) {
		if t.verb == "" && !slices.Contains(t.programs, word) {
			t.verb = word
		}
	}
	return t
}

func plainWords(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < 2 || commonWord(word) })
}

func commonWord(word string) bool {
	const common = " a after all an and any are as at be by can do does for from how in into is it its me my no not of on one only or " +
		"that the their them then these this to txt use using was were what when which with write you your "
	return strings.Contains(common, " "+word+" ")
}

// stems returns the distinct words of text, cut so that "refund" meets "refunds".
func stems(text string) []string {
	words := plainWords(text)
	for i, word := range words {
		if len(word) > 3 {
			word = strings.TrimSuffix(word, "s")
		}
		words[i] = word[:min(len(word), 5)]
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// shared returns those of the stems that the task has too.
func (t parsedTask) shared(stems []string) []string {
	return slices.DeleteFunc(slices.Clone(stems), func(stem string) bool {
		_, found := slices.BinarySearch(t.words, stem)
		return !found
	})
}

// ranked returns the hints of one sort that fit the task, the best first. A
// word counts for less the more hints have it.
func (t parsedTask) ranked(hints []hint, usage bool) []hint {
	hints = slices.DeleteFunc(slices.Clone(hints), func(h hint) bool { return h.usage != usage })
	uses := map[string]float64{}
	for _, h := range hints {
		for _, stem := range h.about {
			uses[stem]++
		}
	}
	fit := func(h hint) (sum float64) {
		for _, stem := range t.shared(h.about) {
			sum += 1 / uses[stem]
		}
		return sum
	}
	hints = slices.DeleteFunc(hints, func(h hint) bool { return fit(h) < 1 })
	slices.SortStableFunc(hints, func(a, b hint) int { return cmp.Compare(fit(b), fit(a)) })
	return hints
}

func (t parsedTask) bestUsage(hints []hint) *hint {
	if ranked := t.ranked(hints, true); len(ranked) > 0 {
		return &ranked[0]
	}
	return nil
}

// options returns the options that fit the task and that usage lacks.
func (t parsedTask) options(hints []hint, usage *hint) (options []hint) {
	taken := append([]string{"-h", "--help", "--version"}, usage.args...)
	for _, h := range t.ranked(hints, false) {
		if len(options) < maxOptions && !slices.Contains(taken, h.args[0]) {
			options, taken = append(options, h), append(taken, h.args[0])
		}
	}
	return options
}

// command writes a command line. An option is left out if the task has no
// value for it.
func (t parsedTask) command(program string, usage *hint, options []hint) string {
	t.values = slices.Clone(t.values)
	words := []string{program}
	for _, h := range append([]hint{*usage}, options...) {
		for i, arg := range h.args {
			if !placeholder.MatchString(arg) {
				words = append(words, arg)
			} else if value := t.takeValue(h.about); value != "" {
				words = append(words, value)
			} else if i > 0 && strings.HasPrefix(h.args[i-1], "-") {
				words = words[:len(words)-1]
			}
		}
	}
	return strings.Join(words, " ")
}

// takeValue uses up the value that stands nearest to one of the stems.
func (t *parsedTask) takeValue(stems []string) string {
	distance := func(v taskValue) int {
		nearest := len(t.text)
		for _, stem := range t.shared(stems) {
			if at := strings.Index(t.text, stem); at < v.at {
				nearest = min(nearest, v.at-at-len(stem))
			} else {
				nearest = min(nearest, at-v.at-len(v.text))
			}
		}
		return nearest
	}
	if len(t.values) == 0 {
		return ""
	}
	value := slices.MinFunc(t.values, func(a, b taskValue) int { return cmp.Compare(distance(a), distance(b)) })
	t.values = slices.DeleteFunc(t.values, func(v taskValue) bool { return v == value })
	return shell.Quote(value.text)
}
