package cli

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/bench/bench/internal/backoff"
	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/record"
)

// RunWatchingRetries is Run for a program that reports its retries only in a log, from which
// lastRetry reads the latest. It ends a program that waits on a spent quota or for too long.
// If the program is cut off while retrying, the stop is the provider's error, and not the
// agent's timeout.
func (l *Launch) RunWatchingRetries(ctx context.Context, lastRetry func(*Launch) string) (record.Observed, error) {
	if lastRetry == nil {
		return l.Run(ctx)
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
				if fault != nil && (fault.Cause == record.CauseQuota || backoff.TooLong(*fault)) {
					cancel()
				}
			}
		}
	})
	o, err := l.Run(ctx)
	cancel()
	watching.Wait()
	if fault := l.retrying(lastRetry); o.ExitCode == nil && fault != nil {
		if stream := l.StreamTrace(); stream.Stop.Status == record.Incomplete || stream.Retrying != nil {
			o.Stop = fault
		}
	}
	return o, err
}

// retrying returns the provider error that the program is waiting out, or nil. An error counts
// as past once the program has written other output, unless it asked for a very long wait.
func (l *Launch) retrying(lastRetry func(*Launch) string) *record.Stop {
	message := lastRetry(l)
	told, err := l.RetryLog.Stat()
	if message == "" || err != nil {
		return nil
	}
	fault := new(ending.FromRetry(message, 0))
	if l.workedSince(told.ModTime()) && !backoff.TooLong(*fault) {
		return nil
	}
	return fault
}

func (l *Launch) workedSince(t time.Time) bool {
	// A log written this soon after the error may only be recording that error.
	const echo = 250 * time.Millisecond
	return writtenSince(l.Stdout, t) || l.WorkLogs != nil && slices.ContainsFunc(l.WorkLogs(), func(name string) bool {
		log, err := l.Open(name)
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
