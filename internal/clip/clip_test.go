package clip

import (
	"io"
	"strings"
	"testing"
)

func TestClipping(t *testing.T) {
	fill := func(b *Buffer, repeats int) *Buffer {
		_, _ = io.WriteString(b, "abcdefgh")
		for range repeats {
			_, _ = io.WriteString(b, "12345")
		}
		return b
	}
	full := ""
	for _, c := range []struct{ got, want string }{
		{fill(EndsBuffer(8), 0).String(), "abcdefgh"},
		{fill(EndsBuffer(8), 100).String(), "abcd\n[500 bytes left out]\n2345"},
		{Ends("abcdefgh"+strings.Repeat("12345", 100), 8), "abcd\n[500 bytes left out]\n2345"},
		{fill(&Buffer{Tail: 3}, 100).Trimmed(), "345"},
		{fill(&Buffer{Head: 8, Full: func() { full += "!" }}, 2).String(), "abcdefgh"},
		{Start("aé", 2), "a"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
	if full != "!!" {
		t.Errorf("Full was called %d times, want 2", len(full))
	}
}
