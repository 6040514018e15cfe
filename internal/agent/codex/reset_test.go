package codex

import (
	"testing"
	"time"
)

func TestUntilReset(t *testing.T) {
	now := time.Date(2027, 1, 2, 12, 45, 30, 0, time.FixedZone("", -5*3600))
	for message, want := range map[string]time.Duration{
		"You’ve hit your usage limit. Try again at 12:50 PM.": 5*time.Minute + 30*time.Second,
		"Upgrade to Pro or try again at 12:45 PM.":            30 * time.Second,
		"Try again at Jan 3rd, 2027 1:00 AM.":                 12*time.Hour + 15*time.Minute + 30*time.Second,
		"Try again at 9:00 AM.":                               0,
		"Try again at 19:99 PM.":                              0,
		"You’ve hit your usage limit. Try again later.":       0,
	} {
		if got := untilReset(message, now); got != want {
			t.Errorf("%q: got %v, want %v", message, got, want)
		}
	}
}
