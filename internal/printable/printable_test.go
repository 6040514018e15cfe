package printable

import "testing"

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31mré\x1b[0m\td":          "ré\td",
		"\x1b]8;;http://a\x1b\\link\x07":  "link",
		"a\x1b]0;never closed\nnext line": "a\nnext line",
		"\xc3\x1b[2Ja\r\u202eb\u009b\x1b": "\uFFFDab",
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}
