package attempt

import (
	"errors"
	"time"

	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/record"
)

// checkpointAfter is long enough that most grading ends with no checkpoint written.
const checkpointAfter = 500 * time.Millisecond

// checkpoint guards against bench being killed during slow grading. After a short
// delay it saves the draft as a failed attempt, so that the transcript and the cost
// would survive. The draft is moved and not copied, since the disk may be nearly
// full. So the caller must not use the draft until it has called remove.
func (a *attempt) checkpoint(scrub *secret.Scrubber) (remove func()) {
	run := *a.run
	if run.Counts() {
		run.Observed.Stop = &record.Stop{Status: record.Incomplete, Detail: "bench ended before the run was graded"}
	}
	saved := make(chan error, 1)
	timer := time.AfterFunc(checkpointAfter, func() {
		if err := a.measure(&run, nil); err != nil {
			saved <- err
			return
		}
		scrubEvidence(&run, scrub)
		saved <- a.draft.SaveAttempt(&run)
	})
	return func() {
		if !timer.Stop() {
			a.warnIf(errors.Join(<-saved, a.draft.Withdraw()))
		}
	}
}
