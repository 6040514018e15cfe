package printable

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31mré\x1b[0m\td":          "ré\td",
		"\x1b]8;;http://a\x1b\\link\x07":  "link",
		"a\x1b]0;never closed\nnext line": "a0;never closed\nnext line",
		"\xc3\x1b[2Ja\r\u202eb\u009b\x1b": "\uFFFDab",
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("a\x1b[1mé\x1b]0;Ü\x1bP\n\x1b")
	f.Fuzz(func(t *testing.T, text string) {
		got := Text(text)
		if strings.Contains(got, "\x1b") || !utf8.ValidString(got) || strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("Text(%q) = %q", text, got)
		}
	})
}
