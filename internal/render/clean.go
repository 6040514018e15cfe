package render

import (
	"strings"
	"sync"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/internal/secret"
)

var scrubber = sync.OnceValue(secret.ForReports)

// Clean makes text fit to publish: it drops terminal escapes and control
// characters other than line ends and tabs, and then blanks secrets and home
// paths. In that order, since a colour code may sit in the middle of a key.
func Clean(text string) string { return scrubber().String(printable.Text(text)) }

// Line is Clean, on one line.
func Line(text string) string {
	text = Clean(text)
	if strings.ContainsAny(text, "\n\t") {
		return strings.Join(strings.Fields(text), " ")
	}
	return text
}

// Clip is Clean, cut to at most limit bytes and an ellipsis. It reads only the
// start of a long text, and never shows the first half of a key.
func Clip(text string, limit int) (clipped string, cut bool) {
	const margin = 16 << 10 // a private key is recognised only if its last line is in the window
	if window := limit + 2*margin; len(text) > window {
		text = Clean(text[:window])
		limit = max(0, min(limit, len(text)-margin))
		return clip.Start(text, limit) + "…", true
	}
	text = Clean(text)
	if len(text) <= limit {
		return text, false
	}
	return clip.Start(text, limit) + "…", true
}
