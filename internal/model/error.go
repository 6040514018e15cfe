package model

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/bench/bench/record"
)

// An Error is a request that failed.
type Error struct {
	Cause   record.Cause
	Message string
	// RetryAfter is 0 if the provider did not say.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// A Backoff says whether a request is worth sending again after its nth failure,
// counted from 1, and how long to wait first.
type Backoff func(n int, failure *Error) (wait time.Duration, again bool)

// Retry calls send until it succeeds, or fails with an error that is no *Error
// or that backoff gives up on. notify, if not nil, is told of each retry.
func Retry(ctx context.Context, backoff Backoff, notify func(*Error), send func() (*Reply, error)) (*Reply, error) {
	for n := 1; ; n++ {
		reply, err := send()
		failure, failed := errors.AsType[*Error](err)
		if !failed {
			return reply, err
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		wait, again := backoff(n, failure)
		if !again {
			return nil, err
		}
		if notify != nil {
			notify(failure)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
		}
	}
}

// backoff retries a network error or a rate limit a few times, soon. A longer
// wait is for the caller to decide on.
func (c *Client) backoff(n int, e *Error) (time.Duration, bool) {
	const retries, maxWait = 3, 30 * time.Second
	again := n <= retries && (e.Cause == record.CauseNetwork || e.Cause == record.CauseRateLimit) && e.RetryAfter <= maxWait
	if e.RetryAfter > 0 {
		return e.RetryAfter, again
	}
	pause := c.pause << (n - 1)
	return pause + rand.N(pause), again
}

// explain names the model and the remedy, and blanks the key, which some providers quote back.
func (c *Client) explain(e *Error) {
	if key := c.provider.key(); key != "" {
		e.Message = strings.ReplaceAll(e.Message, key, "[key]")
	}
	e.Message = "model " + c.name + ": " + strings.TrimSpace(e.Message)
	if e.Cause == record.CauseLogin {
		e.Message += "; check " + c.provider.keys[0]
	}
}
