package agent

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/bench/bench/record"
)

// maxWait is the longest wait for a provider that is worth sitting out.
const maxWait = 10 * time.Minute

// runWatching is run for a program whose stream tells too little of its retries.
// It ends one that waits for a spent quota, or for longer than maxWait, and it
// blames the provider if the program is cut off while retrying.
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

// retrying returns the latest fault, or nil if it has passed: the program has
// worked since, and the wait was short enough to be over.
func (l *launch) retrying(lastRetry func(stderr string) string) *record.Stop {
	message := lastRetry(tail(l.retryLog))
	told, err := l.retryLog.Stat()
	if message == "" || err != nil {
		return nil
	}
	fault := new(retriedFailure(message, 0))
	if l.workedSince(told.ModTime()) && !WaitsTooLong(*fault) {
		return nil
	}
	return fault
}

func (l *launch) workedSince(t time.Time) bool {
	const echo = 250 * time.Millisecond // what is logged this soon may be about the fault
	return writtenSince(l.Stdout, t) || l.workLogs != nil && slices.ContainsFunc(l.workLogs(), func(name string) bool {
		log, err := l.open(name)
		if err != nil {
			return false
		}
		defer log.Close()
		return writtenSince(log, t.Add(echo))
	})
}

func writtenSince(file *os.File, t time.Time) bool {
	info, err := file.Stat()
	return err == nil && info.ModTime().After(t)
}
