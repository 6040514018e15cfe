package runner

import (
	"errors"
	"time"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/record"
)

// standBy saves the draft as an attempt while it is graded, so that its transcript
// and its cost outlive a bench that is killed. Most grading is over before that is
// due. The caller leaves the draft alone until it has withdrawn the attempt.
// A copy was rejected: on a full disk it takes the room of another run.
func (a *attempt) standBy(draft *resultdir.Draft) (withdraw func()) {
	const due = 500 * time.Millisecond
	run := *a.record
	if run.Counts() {
		run.Observed.Stop = &record.Stop{Status: record.Incomplete, Detail: "bench ended before the run was graded"}
	}
	saved := make(chan error, 1)
	timer := time.AfterFunc(due, func() {
		err := a.measure(&run, draft, nil)
		if scrubQuotes(&run, a.scrubber()); err == nil {
			err = draft.SaveAttempt(&run)
		}
		saved <- err
	})
	return func() {
		if !timer.Stop() {
			a.warnIf(errors.Join(<-saved, draft.Withdraw()))
		}
	}
}
