package attempt

import (
	"errors"
	"time"

	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/record"
)

// checkpointAfter is long enough that most grading ends with no checkpoint written.
const checkpointAfter = 500 * time.Millisecond

// checkpoint guards against bench being killed during slow grading. After a short
// delay it saves the draft as a failed attempt, so that the transcript and the cost
// would survive. The draft is moved and not copied, since the disk may be nearly
// full. So the caller must not use the draft until it has called remove.
func (a *attempt) checkpoint(reading *readrun.Reading, scrub *secret.Scrubber) (remove func()) {
	run := *a.run
	if run.Counts() {
		stop := record.Stop{Status: record.Incomplete, Detail: "bench ended before the run was graded"}
		run.Observed.Stop, run.Stop = &stop, stop
	}
	reading.Remeasure(&run)
	scrubEvidence(&run, scrub)
	saved := make(chan error, 1)
	timer := time.AfterFunc(checkpointAfter, func() { saved <- a.draft.SaveAttempt(&run) })
	return func() {
		if !timer.Stop() {
			a.warnIf(errors.Join(<-saved, a.draft.Withdraw()))
		}
	}
}
