package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/bench/bench/internal/backoff"
	"github.com/bench/bench/record"
)

// An Error is a request that failed.
type Error struct {
	Cause   record.Cause
	Message string
	// RetryAfter is 0 if the provider did not say.
	RetryAfter time.Duration
	// Aborted means that the provider took the request and broke off its reply, as a
	// content filter does. Other requests may well succeed.
	Aborted bool

	status int    // of the HTTP response, or 0 if none came
	param  string // the request's field that the provider refused, if it named one
}

// aborted is the failure of a reply that the provider broke off. It counts as the network's,
// so that it is retried and never scored as the model's answer.
func aborted(reason string) *Error {
	return &Error{Cause: record.CauseNetwork, Aborted: true, Message: fmt.Sprintf("the provider aborted its reply: %.200s", reason)}
}

// malformed is the failure of a reply that is not the kind of document asked for.
func malformed(kind string, body []byte) *Error {
	return &Error{Cause: record.CauseNetwork, Message: fmt.Sprintf("the reply is not %s: %.200q", kind, body)}
}

func (e *Error) Error() string { return e.Message }

// A Backoff says whether a request is worth sending again after its nth failure,
// counted from 1, and how long to wait first.
type Backoff func(n int, failure *Error) (wait time.Duration, again bool)

// Retry calls send until it succeeds, or fails with an error that is no *Error
// or that after gives up on. notify, if not nil, is told of each retry.
func Retry(ctx context.Context, after Backoff, notify func(*Error), send func() (*Reply, error)) (*Reply, error) {
	for n := 1; ; n++ {
		reply, err := send()
		failure, failed := errors.AsType[*Error](err)
		if !failed {
			return reply, err
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		wait, again := after(n, failure)
		if !again {
			return nil, err
		}
		if notify != nil {
			notify(failure)
		}
		if err := backoff.Sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// backoff retries a network error or a rate limit a few times, soon. A longer
// wait is for the caller to decide on.
func (c *Client) backoff(n int, e *Error) (time.Duration, bool) {
	if e.Cause != record.CauseNetwork && e.Cause != record.CauseRateLimit {
		return 0, false
	}
	// The random part keeps parallel runs from all trying again at the same moment.
	policy := backoff.Policy{Tries: 4, First: c.pause + rand.N(c.pause), Growth: 2, Longest: 30 * time.Second}
	if e.Aborted {
		// The provider may charge for each aborted reply, and waiting does not change a filter's verdict.
		policy.Tries, policy.Growth = 3, 1
	}
	wait, again := policy.After(n, e.RetryAfter)
	return cmp.Or(e.RetryAfter, wait), again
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
