package attempt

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
	"github.com/bench/bench/internal/schedule"
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

const (
	pollEvery = 50 * time.Millisecond
	// exitGrace is how long an agent may take to exit after its final event.
	exitGrace = 3 * time.Second
	// maxWritten is how many bytes an agent may add to its workspace.
	maxWritten = 8 << 30
	// maxReadPerPoll keeps the parsing of a flood of output from delaying the limits.
	maxReadPerPoll = 4 << 20
	// fileTimeLag is how far a file's modification time may be behind the clock. The
	// kernel updates the time that it stamps on files only once in each tick.
	fileTimeLag = 20 * time.Millisecond
)

// A watcher follows an agent's transcript as it is written. It reports progress,
// and ends the agent when there is no point in waiting for it any longer.
type watcher struct {
	output        *output
	monitor       *schedule.Monitor
	timeout       time.Duration
	workspaceSize func() int64
	goal          *goal // nil if the agent runs to its end

	// retrying is set by an agent that is waiting out a provider's fault, if its
	// transcript does not show that.
	retrying atomic.Bool

	endAgent   context.CancelFunc
	endPolling context.CancelFunc // leaves the agent's context alone
	done       chan struct{}      // closed when polling has ended
	parser     *transcript.Parser
	parsed     int64 // bytes of stdout
	// beforeClose and final are the trace just before and after finalTrace closed the parser.
	beforeClose, final *transcript.Trace

	started, lastPoll, lastSizeCheck time.Time
	// waited is the time spent waiting out faults, and refunded is the part of it
	// spent on faults that have since passed.
	waited, refunded time.Duration

	finalEventAt time.Time // zero while the transcript has no final event
	endedAt      time.Time // zero unless the watcher ended the agent
	// stop and cutoff say why the watcher ended the agent. stop is nil if the agent had already finished.
	stop   *record.Stop
	cutoff schedule.Cutoff
}

// start begins to poll, and returns the context in which to run the agent.
func (w *watcher) start(ctx context.Context) context.Context {
	w.started = time.Now()
	w.lastPoll, w.lastSizeCheck = w.started, w.started
	w.parser = formats.NewParser(record.Observed{}, w.step)
	w.done = make(chan struct{})
	ctx, w.endAgent = context.WithCancel(ctx)
	var polling context.Context
	polling, w.endPolling = context.WithCancel(ctx)
	go func() {
		defer close(w.done)
		ticker := time.NewTicker(pollEvery)
		defer ticker.Stop()
		for {
			select {
			case <-polling.Done():
				return
			case <-ticker.C:
				if w.poll() {
					w.endedAt = time.Now()
					w.endAgent()
					return
				}
			}
		}
	}()
	return ctx
}

// step is called by the parser for each step of the transcript.
func (w *watcher) step(s transcript.Step) {
	if w.final != nil {
		return // the agent has ended, so there is no progress to report and nothing to stop
	}
	w.finalEventAt = time.Time{} // an agent can go on after what looked like its final event
	if s.Tool != "" {
		w.monitor.AgentWorks()
		w.monitor.Doing(fmt.Sprintf("%s %.200s", s.Tool, cmp.Or(s.Command, s.Path, s.Skill, s.Name)))
	}
	if w.goal != nil && w.stop == nil && w.goal.reachedBy(s, w.parser) {
		w.stop = &record.Stop{Status: record.Completed, Detail: "stopped as soon as the answer was known"}
		w.cutoff = schedule.AnswerKnown
	}
}

// readNew parses the output since the last call, and notes when the final event came.
func (w *watcher) readNew() transcript.Trace {
	if w.beforeClose != nil {
		return *w.beforeClose
	}
	size, modified := stat(w.output.stdout)
	// The parser fails on output that is no transcript. That is reported later, when
	// the stored file is measured.
	n, _ := io.Copy(w.parser, io.NewSectionReader(w.output.stdout, w.parsed, min(size-w.parsed, maxReadPerPoll)))
	w.parsed += n
	trace := w.parser.Trace()
	switch {
	case trace.Stop.Status == record.Incomplete:
		w.finalEventAt = time.Time{}
	case !w.finalEventAt.IsZero():
	case modified.After(w.started):
		w.finalEventAt = modified
	default:
		w.finalEventAt = time.Now() // see fileTimeLag
	}
	return trace
}

// finalTrace is agent.Session.Trace. It ends the polling, parses the rest of the
// output and closes the parser.
func (w *watcher) finalTrace() transcript.Trace {
	if w.final != nil {
		return *w.final
	}
	w.endPolling()
	<-w.done
	w.final = new(transcript.Trace)
	size, _ := stat(w.output.stdout)
	_, _ = io.Copy(w.parser, io.NewSectionReader(w.output.stdout, w.parsed, size-w.parsed)) // as in readNew
	w.beforeClose = new(w.parser.Trace())
	*w.final, _ = w.parser.Close()
	return *w.final
}

// poll reports whether the agent is to be ended now.
func (w *watcher) poll() bool {
	trace := w.readNew()
	w.report(trace)
	if fault := trace.Retrying; fault != nil && !schedule.Retryable(*fault) {
		w.stop, w.cutoff = fault, schedule.NoCutoff
	}
	late := w.outOfTime(trace.Retrying != nil || w.retrying.Load())
	switch {
	case w.stop != nil:
	case w.output.flooded():
		w.stop = floodStop()
	case !w.finalEventAt.IsZero() && (!trace.Waiting || late):
		return time.Since(w.finalEventAt) > exitGrace
	case late:
		w.stop = &record.Stop{Status: record.Limit, Cause: record.CauseTimeout, Detail: "no result after " + w.timeout.String()}
	case time.Since(w.lastSizeCheck) > time.Second:
		if w.workspaceSize() > maxWritten {
			w.stop = &record.Stop{Status: record.Limit, Cause: record.CauseSize, Detail: fmt.Sprintf("wrote more than %d GiB", maxWritten>>30)}
		}
		w.lastSizeCheck = time.Now()
	}
	return w.stop != nil
}

// report tells the scheduler what the transcript shows so far.
func (w *watcher) report(trace transcript.Trace) {
	w.monitor.Spent(spend.Of(trace.Usage, trace.CostUSD))
	if trace.Usage != nil && trace.Usage.Total() > 0 {
		w.monitor.AgentWorks()
	}
	switch {
	case trace.Retrying != nil:
		w.monitor.Doing("retrying: " + string(trace.Retrying.Cause))
	case trace.Waiting:
		w.monitor.Doing("waiting for a command in the background")
	}
}

// outOfTime reports whether the agent has passed its timeout. Time spent waiting
// out a provider's fault is refunded once the fault has passed, so a fault that
// never passes still ends the run. The refund is at most one more timeout.
func (w *watcher) outOfTime(retrying bool) bool {
	now := time.Now()
	if retrying {
		w.waited += now.Sub(w.lastPoll)
	} else {
		w.refunded = w.waited
	}
	w.lastPoll = now
	return now.Sub(w.started) > w.timeout+min(w.refunded, w.timeout)
}

func floodStop() *record.Stop {
	detail := fmt.Sprintf("printed more than %d MiB; the first %d MiB are kept", maxOutput>>20, keptOfFlood>>20)
	return &record.Stop{Status: record.Limit, Cause: record.CauseSize, Detail: detail}
}

// finish is called when the agent has ended. It adds to observed how long the
// agent took, and why it was ended if it did not end by itself. ctx is the one
// that was given to start.
func (w *watcher) finish(ctx context.Context, observed *record.Observed) schedule.Cutoff {
	end := time.Now()
	w.endAgent()
	<-w.done
	end = cmp.Or(w.endedAt, end)
	if w.output.flooded() {
		w.stop, w.cutoff = floodStop(), schedule.NoCutoff
	}
	if ctx.Err() != nil && w.stop == nil {
		// The agent may have finished between the last poll and the interruption.
		trace := w.readNew()
		if w.stop == nil && trace.Stop.Status == record.Incomplete {
			observed.Stop, w.cutoff = interruptedStop(), schedule.Interrupted
		}
	}
	// If the run timed out and the agent's own log blames the provider, that is the
	// better explanation. In every other case the watcher's reason wins.
	if w.stop != nil && (observed.Stop == nil || w.stop.Cause != record.CauseTimeout) {
		observed.Stop = w.stop
	}
	// The time that an agent takes to exit after its last output is not counted.
	_, modified := stat(w.output.stdout)
	lastOutput := cmp.Or(w.finalEventAt, modified)
	if w.stop == nil && end.Sub(lastOutput) > fileTimeLag && lastOutput.After(w.started) {
		end = lastOutput
	}
	observed.Seconds = new(math.Round(end.Sub(w.started).Seconds()*1e4) / 1e4)
	return w.cutoff
}

// A goal is a kind of step after which the rest of a run is of no interest.
type goal struct {
	matches func(transcript.Step) bool
	// meter marks each step with what it did, such as the skill that it opened.
	meter   *measure.Meter
	started bool
}

// newGoal takes a copy of the run, so that its meter cannot change the real one.
func newGoal(e *record.Experiment, run record.Run, matches func(transcript.Step) bool) *goal {
	return &goal{matches: matches, meter: measure.NewMeter(e, &run)}
}

func (g *goal) reachedBy(s transcript.Step, parser *transcript.Parser) bool {
	if !g.started {
		g.started = true
		g.meter.Start(parser.Trace())
	}
	g.meter.Step(&s)
	return g.matches(s)
}
