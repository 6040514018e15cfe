package cli

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/record"
)

// RunWatchingRetries is run for a program whose stream tells too little of its retries.
// It ends one that waits for a spent quota, or for too long, and it
// blames the provider if the program is cut off while retrying.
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
				if fault != nil && (fault.Cause == record.CauseQuota || agent.WaitsTooLong(*fault)) {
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

// retrying returns the latest fault, or nil if it has passed: the program has
// worked since, and the wait was short enough to be over.
func (l *Launch) retrying(lastRetry func(*Launch) string) *record.Stop {
	message := lastRetry(l)
	told, err := l.RetryLog.Stat()
	if message == "" || err != nil {
		return nil
	}
	fault := new(ending.FromRetry(message, 0))
	if l.workedSince(told.ModTime()) && !agent.WaitsTooLong(*fault) {
		return nil
	}
	return fault
}

func (l *Launch) workedSince(t time.Time) bool {
	const echo = 250 * time.Millisecond // what is logged this soon may be about the fault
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
