// Package printable makes the output of agents and tools safe to show: it
// removes what would control a terminal or reorder the text around it.
package printable

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Text drops terminal escapes, and control characters other than line ends and tabs.
func Text(text string) string { return strings.Map(keep, WithoutEscapes(text)) }

// WithoutEscapes drops a terminal's escape sequences, such as colours.
func WithoutEscapes(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	lines := strings.Split(strings.ToValidUTF8(text, "\uFFFD"), "\n")
	for i, line := range lines {
		lines[i] = stripLine(line)
	}
	return strings.Join(lines, "\n")
}

// stripLine strips one line. A sequence that carries text, such as a window's
// title, may never be closed. It would hide the rest of the line, so only its two
// opening bytes are dropped. It is detected by adding a line end, which it swallows.
func stripLine(line string) string {
	stripped, closed := strings.CutSuffix(ansi.Strip(line+"\n"), "\n")
	start := strings.LastIndexByte(line, ansi.ESC)
	if closed || start < 0 {
		return stripped
	}
	return ansi.Strip(line[:start]) + line[min(start+2, len(line)):]
}

func keep(r rune) rune {
	switch {
	case r == '\n' || r == '\t' || ' ' <= r && r <= '~':
		return r
	case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == 0xfffe, r == 0xffff:
		return -1
	}
	return r
}
