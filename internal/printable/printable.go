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
	// A sequence that is never closed would hide all the text after it, so
	// each line is stripped by itself.
	lines := strings.Split(strings.ToValidUTF8(text, "\uFFFD"), "\n")
	for i, line := range lines {
		lines[i] = ansi.Strip(line)
	}
	return strings.Join(lines, "\n")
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
