package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"sync/atomic"
	"time"

	"github.com/bench/bench/internal/agent/formats"
	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

const (
	pollEvery = 50 * time.Millisecond
	// grace is how long an agent may live after its final event.
	grace = 3 * time.Second
	// maxWritten bounds what an agent may add to its workspace.
	maxWritten = 8 << 30
	// maxCatchUp keeps parsing from delaying the limits.
	maxCatchUp = 4 << 20
)

// A watcher follows an agent's transcript as it is written, and ends the agent
// when there is no point in waiting for it.
type watcher struct {
	*attempt
	timeout time.Duration
	proven  func()
	cancel  context.CancelFunc
	done    chan struct{}

	retrying atomic.Bool   // see agent.Session
	waited   time.Duration // for the provider, so far
	regained time.Duration // of that, on faults that have passed
	polled   time.Time

	started time.Time
	parser  *transcript.Parser
	meter   *measure.Meter // marks steps for Hooks.Until
	read    int64
	sized   time.Time    // when the workspace was last measured
	ended   time.Time    // when the final event was written
	stopped time.Time    // when the watcher ended the agent
	stop    *record.Stop // and why
}

// watch returns the agent's context.
func (a *attempt) watch(ctx context.Context, timeout time.Duration, proven func()) (context.Context, *watcher) {
	w := &watcher{attempt: a, timeout: timeout, proven: proven, done: make(chan struct{}), started: time.Now()}
	w.sized, w.polled = w.started, w.started
	w.parser = formats.NewParser(record.Observed{}, w.step)
	ctx, w.cancel = context.WithCancel(ctx)
	go func() {
		defer close(w.done)
		defer w.cancel()
		ticker := time.NewTicker(pollEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				if w.poll() {
					w.stopped = time.Now()
					return
				}
			}
		}
	}()
	return ctx, w
}

func (w *watcher) step(s transcript.Step) {
	w.ended = time.Time{} // any final event so far was not the last
	if s.Tool != "" {
		w.proven()
		w.tally.doing(w.id, fmt.Sprintf("%s %.200s", s.Tool, cmp.Or(s.Command, s.Path, s.Skill, s.Name)))
	}
	if w.cfg.Hooks.Until == nil || w.stop != nil {
		return
	}
	if w.meter == nil {
		w.meter = measure.NewMeter(w.Experiment, new(*w.record))
		w.meter.Start(w.parser.Trace())
	}
	if w.meter.Step(&s); w.cfg.Hooks.Until(w.task.Task, s) {
		w.stop = &record.Stop{Status: record.Completed, Detail: settledEarly}
	}
}

// catchUp parses what is new, and notes when the final event came.
func (w *watcher) catchUp() transcript.Trace {
	size, written := stat(w.output.stdout)
	// Output that is no transcript is reported once the agent has ended.
	n, _ := io.Copy(w.parser, io.NewSectionReader(w.output.stdout, w.read, min(size-w.read, maxCatchUp)))
	w.read += n
	trace := w.parser.Trace()
	if trace.Stop.Status == record.Incomplete {
		w.ended = time.Time{}
	} else if w.ended.IsZero() {
		if w.ended = written; !written.After(w.started) { // file times lag the clock
			w.ended = time.Now()
		}
	}
	return trace
}

// poll reports whether the agent is to be ended.
func (w *watcher) poll() bool {
	trace := w.catchUp()
	w.tally.soFar(w.id, spendOf(trace.Usage, trace.CostUSD))
	if trace.Usage != nil && trace.Usage.Total() > 0 {
		w.proven()
	}
	if trace.Waiting {
		w.tally.doing(w.id, "waiting for a command in the background")
	}
	if r := trace.Retrying; r != nil {
		w.tally.doing(w.id, "retrying: "+string(r.Cause))
		if _, passing := backOff(*r, 1); !passing {
			w.stop = r
		}
	}
	late := w.outOfTime(trace.Retrying != nil || w.retrying.Load())
	switch {
	case w.stop != nil:
	case w.output.flooded():
		w.stop = flood()
	case !w.ended.IsZero() && (!trace.Waiting || late):
		return time.Since(w.ended) > grace
	case late:
		w.stop = &record.Stop{Status: record.Limit, Cause: record.CauseTimeout, Detail: "no result after " + w.timeout.String()}
	case time.Since(w.sized) > time.Second:
		if w.instance.Workspace.Size() > maxWritten {
			w.stop = &record.Stop{Status: record.Limit, Cause: record.CauseSize, Detail: fmt.Sprintf("wrote more than %d GiB", maxWritten>>30)}
		}
		w.sized = time.Now()
	}
	return w.stop != nil
}

// outOfTime gives the agent back the time that it lost to a provider's fault,
// once that has passed, up to the timeout again.
func (w *watcher) outOfTime(retrying bool) bool {
	now := time.Now()
	if retrying {
		w.waited += now.Sub(w.polled)
	} else {
		w.regained = w.waited
	}
	w.polled = now
	return now.Sub(w.started) > w.timeout+min(w.regained, w.timeout)
}

func flood() *record.Stop {
	detail := fmt.Sprintf("printed more than %d MiB; the first %d MiB are kept", maxOutput>>20, keptOfFlood>>20)
	return &record.Stop{Status: record.Limit, Cause: record.CauseSize, Detail: detail}
}

// finish adds the agent's time, and the reason if it was ended, to what was observed.
func (w *watcher) finish(ctx context.Context, observed *record.Observed) {
	end := time.Now()
	w.cancel()
	<-w.done
	end = cmp.Or(w.stopped, end)
	if w.output.flooded() {
		w.stop = flood()
	}
	if ctx.Err() != nil && w.stop == nil && w.catchUp().Stop.Status == record.Incomplete {
		observed.Stop = &record.Stop{Status: record.Incomplete, Detail: interruptedDetail}
	}
	// A provider that failed all along is a better explanation than a timeout.
	if w.stop != nil && (observed.Stop == nil || w.stop.Cause != record.CauseTimeout) {
		observed.Stop = w.stop
	}
	_, written := stat(w.output.stdout)
	// File times lag the clock by up to a tick of the kernel's, so they decide
	// only where the agent outlived its last event by more.
	if last := cmp.Or(w.ended, written); w.stop == nil && end.Sub(last) > 20*time.Millisecond && last.After(w.started) {
		end = last
	}
	observed.Seconds = new(math.Round(end.Sub(w.started).Seconds()*1e4) / 1e4)
}
