package analyze

import (
	"path"
	"regexp"
	"strings"

	"github.com/bench/bench/record"
)

var (
	// lineMark is what a tool puts before a line of a file: its number, or a diff's sign.
	lineMark = regexp.MustCompile(`^(?:(?:L|Line )?\d+[:|→\t-]|[+>])`)
	// hitPath is the file that a search names before a match, or before a line around one.
	hitPath = regexp.MustCompile(`^([^\s:]+?\.\w+)[:-]|^([^\s:]+):`)
)

// textsOf returns all the text of g that the record has, the main file's first.
func textsOf(g record.Guidance) []record.GuidanceFile {
	main := record.GuidanceFile{Path: skillFile, Text: g.Text}
	if g.Kind == record.Rules {
		main.Path = g.Name
	}
	return append([]record.GuidanceFile{main}, g.Files...)
}

// remove takes the guidance out of the step's output. A line goes no more often
// than the guidance has it, so that it stays when a script then prints it too.
// With pieces, any part of a line of the guidance goes.
func (f *guideFilter) remove(a *action, pieces bool) {
	// maxPieces bounds the searches of the whole guidance for one step.
	const maxPieces = 1000
	f.countLines()
	var kept strings.Builder
	left := map[string]int{} // how many more times a text may be removed
	for line := range strings.Lines(a.Output) {
		text, inSkill := f.source(a, line)
		if inSkill {
			continue
		}
		count, known := left[text]
		if !known && pieces && text != "" && len(left) < maxPieces {
			count = countText(f.guidance, text)
			left[text] = count
		} else if !known {
			count = f.lines[text]
		}
		if count > 0 {
			left[text] = count - 1
		} else {
			kept.WriteString(line)
		}
	}
	if kept.Len() < len(a.Output) {
		a.Own = new(kept.String())
	}
}

// source returns a line of output as its file has it, and whether the line
// itself says that this file is in a skill.
func (f *guideFilter) source(a *action, line string) (text string, inSkill bool) {
	const maxPath = 300
	text = strings.TrimSpace(line)
	if f.lines[text] > 0 {
		return text, false
	}
	if start := text[:min(len(text), maxPath)]; strings.Contains(start, "/") || strings.Contains(start, ".md") {
		if hit := hitPath.FindStringSubmatch(start); hit != nil {
			name := hit[1] + hit[2]
			if f.inSkill(name) || f.inSkill(path.Join(a.Path, name)) {
				return text, !a.anyCall(func(c *call) bool { return c.mayPrintPath(name) })
			}
			if f.inRules(name) {
				text = text[len(hit[0]):]
			}
		}
	}
	return strings.TrimSpace(text[len(lineMark.FindString(text)):]), false
}

// mayPrintPath reports whether the call runs the script at that path, which may
// start its own messages with it.
func (c *call) mayPrintPath(name string) bool {
	return !c.consults && !quotesFile(c) && strings.Contains(c.Text, name)
}

// allRemoved reports whether the step printed guidance, and besides that at most the numbers of empty lines.
func (a *action) allRemoved() bool {
	return a.Own != nil && strings.Trim(*a.Own, "0123456789→|: \t\r\n") == ""
}

func (f *guideFilter) countLines() {
	if f.lines != nil {
		return
	}
	f.lines = map[string]int{}
	for _, g := range f.guidance {
		for _, file := range textsOf(g) {
			for line := range strings.Lines(file.Text) {
				f.lines[strings.TrimSpace(line)]++
			}
		}
	}
	delete(f.lines, "")
}

// countText returns how often text occurs in the guidance.
func countText(guidance []record.Guidance, text string) int {
	count := 0
	for _, g := range guidance {
		for _, file := range textsOf(g) {
			count += strings.Count(file.Text, text)
		}
	}
	return count
}
