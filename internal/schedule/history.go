package schedule

import (
	"slices"
	"sync"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/record"
)

// Earlier is what an experiment had made before it was resumed.
type Earlier struct {
	Finished []*record.Run
	// Failed has every failed attempt.
	Failed []*record.Run
	// GivenUp has the last attempt at each run that has only failed ones. Those
	// runs are tried again.
	GivenUp []*record.Run
}

// A history holds the runs that have been saved, before a resume and since.
type history struct {
	madeEarlier map[string]bool // the IDs of Earlier.Finished

	mu       sync.Mutex
	finished []*record.Run
	givenUp  []*record.Run   // since the resume only
	crashed  map[string]bool // the IDs of the runs with an attempt in which the agent itself failed
}

func newHistory(earlier Earlier) *history {
	h := &history{madeEarlier: idsOf(earlier.Finished), finished: slices.Clone(earlier.Finished), crashed: map[string]bool{}}
	for _, attempt := range earlier.Failed {
		h.addFailed(attempt, false)
	}
	return h
}

func idsOf(runs []*record.Run) map[string]bool {
	ids := map[string]bool{}
	for _, run := range runs {
		ids[run.ID] = true
	}
	return ids
}

// addFinished marks the run if the agent crashed in an earlier attempt at it.
// Guidance can cause a crash, so a retry must not hide one from the next look.
func (h *history) addFinished(run *record.Run) {
	h.mu.Lock()
	defer h.mu.Unlock()
	run.Crashed = h.crashed[run.ID]
	h.finished = append(h.finished, run)
}

func (h *history) addFailed(attempt *record.Run, givenUp bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if measure.AgentFailed(attempt) {
		h.crashed[attempt.ID] = true
	}
	if givenUp {
		h.givenUp = append(h.givenUp, attempt)
	}
}

// runs returns what a report would show now: one run for each job that has ended.
func (h *history) runs() []*record.Run {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Concat(h.finished, h.givenUp)
}

// noteStop records in the design after how many blocks the experiment stopped
// early. The user now sees the result so far and may resume because of it, so
// later reports must widen their intervals for this extra look.
func (h *history) noteStop(design *record.Design) {
	blocks := 0
	for _, run := range h.finished {
		blocks = max(blocks, run.Block)
	}
	if blocks > 0 && !slices.Contains(design.Stops, blocks) {
		design.Stops = append(design.Stops, blocks)
	}
}
