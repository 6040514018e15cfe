package runner

import (
	"time"

	"github.com/bench/bench/record"
)

// standBy keeps a copy of the attempt on disk while it is graded, so that its
// transcript and its cost outlive a bench that is killed. Most grading is over
// before the copy is due. The caller withdraws it before saving the run.
func (a *attempt) standBy(draft *record.Draft) (withdraw func()) {
	const due = 500 * time.Millisecond
	run := *a.record
	run.Observed.Stop = &record.Stop{Status: record.Incomplete, Detail: "bench ended before the run was graded"}
	saved := make(chan *record.Draft, 1)
	timer := time.AfterFunc(due, func() {
		spare, err := draft.Copy()
		if err == nil {
			err = a.measure(&run, spare, nil)
		}
		if scrubQuotes(&run, a.scrubber()); err == nil {
			err = spare.SaveAttempt(&run)
		}
		a.warnIf(err)
		saved <- spare
	})
	return func() {
		if !timer.Stop() {
			a.warnIf((<-saved).Discard())
		}
	}
}
