// Package backoff says whether to try again after a fault that may pass, and how
// long to wait first.
//
// It holds only the arithmetic. Which faults are worth a retry differs between a
// request to a model and a whole run, so each caller chooses its own Policy.
package backoff

import (
	"cmp"
	"context"
	"time"

	"github.com/bench/bench/record"
)

// MaxWait is the longest wait for a provider that is worth sitting out.
const MaxWait = 10 * time.Minute

// A Policy is a series of waits between tries.
type Policy struct {
	Tries  int           // in all, counting the first
	First  time.Duration // the wait after the first failure
	Growth int           // the factor from each wait to the next
	// Longest is the longest wait that a provider may ask for; zero means MaxWait.
	Longest time.Duration
}

// After says whether to try again after the nth failure, counting from 1. The wait
// is at least what the provider asked for, which is zero if it did not say.
func (p Policy) After(n int, asked time.Duration) (wait time.Duration, again bool) {
	if n >= p.Tries || asked > cmp.Or(p.Longest, MaxWait) {
		return 0, false
	}
	wait = p.First
	for range n - 1 {
		wait *= time.Duration(p.Growth)
	}
	return max(wait, asked), true
}

// TooLong reports whether a run ended with a request to wait for more than MaxWait.
func TooLong(stop record.Stop) bool { return stop.RetryAfter > MaxWait.Seconds() }

// Sleep waits for d. If ctx ends first, it returns ctx's error at once.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
