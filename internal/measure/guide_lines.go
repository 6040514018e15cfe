package measure

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/action"
	"github.com/bench/bench/internal/guidance"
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
	main := record.GuidanceFile{Path: guidance.Of(g.Kind).MainFile(g.Name), Text: g.Text}
	return append([]record.GuidanceFile{main}, g.Files...)
}

// A form is the way in which a step may print the guidance. Each form also matches the
// earlier ones, and is likelier to mistake the work's own output for guidance.
type form int

const (
	notShown form = iota
	asHits        // as lines that start with their file's path
	asLines       // as whole lines
	asPieces      // as parts of lines
)

// formOf says how the pipeline that starts at c shows the files that it reads.
func formOf(c *action.Call, files []string) form {
	shown := asLines
	oneFile := len(files) <= 1 && !slices.ContainsFunc(files, func(name string) bool { return !strings.Contains(strings.TrimLeft(path.Base(name), "."), ".") })
	omitsNames := c.Has("-h|--no-filename|--heading|-p", "efABCm") || c.Is("rg") && c.Has("-I", "efgtABCm")
	if c.Is("grep|egrep|fgrep|rg") && !oneFile && !omitsNames {
		shown = asHits
	}
	for next := c.Call; next != nil; next = next.Into {
		switch {
		case next.Is("wc"):
			return notShown
		case next.Is("cut"), next.Is("grep|egrep|rg") && next.Has("-o|--only-matching", "efABCm") && (shown != asHits || next != c.Call):
			shown = asPieces
		case next.Is("sed|awk"):
			shown = max(shown, asLines)
		}
	}
	return shown
}

// remove takes the guidance's lines out of the step's output. A line is removed only as
// often as the guidance has it, so a script that then prints the same line still counts.
func (f *guidanceFilter) remove(a *action.Action, shown form) {
	// maxPieces bounds the searches of the whole guidance for one step.
	const maxPieces = 1000
	f.countLines()
	var kept strings.Builder
	left := map[string]int{} // how many more times a text may be removed
	for line := range strings.Lines(a.Output) {
		text, file := f.source(a, line)
		if file == record.Skill {
			continue
		} else if file == "" && shown == asHits {
			kept.WriteString(line)
			continue
		}
		count, known := left[text]
		if !known && (shown == asPieces || file == record.Rules) && text != "" && len(left) < maxPieces {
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

// source returns a line of output as its file has it, and the kind of
// guidance that this file holds, if the line starts with such a path.
func (f *guidanceFilter) source(a *action.Action, line string) (text string, file record.GuidanceKind) {
	const maxPath = 300
	text = strings.TrimSpace(line)
	if f.lines[text] > 0 {
		return text, ""
	}
	if start := text[:min(len(text), maxPath)]; strings.Contains(start, "/") || strings.Contains(start, ".md") {
		if hit := hitPath.FindStringSubmatch(start); hit != nil {
			name := hit[1] + hit[2]
			if (f.inSkill(name) || f.inSkill(path.Join(a.Path, name))) && !a.AnyCall(func(c *action.Call) bool { return mayPrintPath(c, name) }) {
				return text, record.Skill
			}
			if f.inRules(name) || slices.Contains(f.copies, f.at.resolve("", name)) {
				text, file = text[len(hit[0]):], record.Rules
			}
		}
	}
	return strings.TrimSpace(text[len(lineMark.FindString(text)):]), file
}

// mayPrintPath reports whether the call runs the script at that path, which may
// start its own messages with it.
func mayPrintPath(c *action.Call, name string) bool {
	return !c.ReadsGuidance && !c.QuotesFile() && strings.Contains(c.Text, name)
}

// allRemoved reports whether the step printed guidance, and besides that at most the numbers of empty lines.
func allRemoved(a *action.Action) bool {
	return a.Own != nil && strings.Trim(*a.Own, "0123456789→|: \t\r\n") == ""
}

func (f *guidanceFilter) countLines() {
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
func countText(all []record.Guidance, text string) int {
	count := 0
	for _, g := range all {
		for _, file := range textsOf(g) {
			count += strings.Count(file.Text, text)
		}
	}
	return count
}
