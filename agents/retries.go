package agents

import (
	"context"
	"sync"
	"time"

	"github.com/bench/bench/record"
)

// maxWait is the longest wait for a provider that is worth sitting out.
const maxWait = 10 * time.Minute

// runWatching is run for a program that tells stderr of its retries. It ends one
// that waits for a spent quota, or for longer than maxWait, and it blames the
// provider if the program is cut off while retrying.
func (l *launch) runWatching(ctx context.Context, lastRetry func(stderr string) string) (record.Observed, error) {
	if lastRetry == nil {
		return l.run(ctx)
	}
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
				fault := l.retrying(lastRetry)
				if l.Retrying != nil {
					l.Retrying.Store(fault != nil)
				}
				if fault != nil && (fault.Cause == record.CauseQuota || WaitsTooLong(*fault)) {
					cancel()
				}
			}
		}
	})
	o, err := l.run(ctx)
	cancel()
	watching.Wait()
	if fault := l.retrying(lastRetry); o.ExitCode == nil && fault != nil {
		if stream := l.streamTrace(); stream.Stop.Status == record.Incomplete || stream.Retrying != nil {
			o.Stop = fault
		}
	}
	return o, err
}

// WaitsTooLong reports whether a fault asks for a wait that is not worth sitting out.
func WaitsTooLong(fault record.Stop) bool { return fault.RetryAfter > maxWait.Seconds() }

// retrying returns the latest fault, or nil if it has passed: stdout has had
// something since, and the wait was short enough to be over.
func (l *launch) retrying(lastRetry func(stderr string) string) *record.Stop {
	message := lastRetry(tail(l.Stderr))
	stdout, err1 := l.Stdout.Stat()
	stderr, err2 := l.Stderr.Stat()
	if message == "" || err1 != nil || err2 != nil {
		return nil
	}
	fault := new(retriedFailure(message, 0))
	if stderr.ModTime().Before(stdout.ModTime()) && !WaitsTooLong(*fault) {
		return nil
	}
	return fault
}
