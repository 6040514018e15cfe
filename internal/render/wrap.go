package render

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// wrap breaks text at spaces into lines of at most limit columns. Unlike
// tablewriter's wrapping it takes linear time, and breaks a word that is too long.
func wrap(text string, limit int) []string {
	var lines []string
	used := 0
	for word := range strings.FieldsSeq(text) {
		if n := used + 1 + displaywidth.String(word); len(lines) > 0 && n <= limit {
			lines[len(lines)-1] += " " + word
			used = n
			continue
		}
		lines = append(lines, chop(word, limit)...)
		used = displaywidth.String(lines[len(lines)-1])
	}
	return lines
}

// chop cuts text into pieces of at most limit columns, and drops nothing. It
// cuts after a space, hyphen or underscore where that leaves a piece half full.
func chop(text string, limit int) []string {
	var pieces []string
	start, end, used := 0, 0, 0
	for g := displaywidth.StringGraphemes(text); g.Next(); {
		for used+g.Width() > limit && end > start {
			cut := end
			if i := strings.LastIndexAny(text[start:end], " -_"); i > (end-start)/2 {
				cut = start + i + 1
			}
			pieces = append(pieces, text[start:cut])
			start, used = cut, displaywidth.String(text[cut:end])
		}
		end += len(g.Value())
		used += g.Width()
	}
	return append(pieces, text[start:])
}
