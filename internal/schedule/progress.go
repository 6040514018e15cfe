package schedule

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// A Status is how far an experiment has got.
type Status struct {
	Done, Total int // under --runs auto, Total is the most that may run
	Running     []Activity
	// Spent includes failed attempts, the judge and the attempts under way.
	Spent spend.Amount
	// Left is an estimate, and 0 until a run has finished.
	Left time.Duration
}

// An Activity is what one agent is doing now.
type Activity struct {
	Run     string
	Started time.Time
	Doing   string
}

// Status reports on the experiment. It may be called at any time.
func (s *Scheduler) Status() Status { return s.progress.status() }

// progress counts the runs and what they use, for the display and the budget.
type progress struct {
	total       int
	doneEarlier int

	mu      sync.Mutex
	began   time.Time // when the first attempt did
	done    int
	ended   account // of the attempts and judgements that have ended
	running map[string]*runningAttempt
}

type runningAttempt struct {
	activity Activity
	spent    spend.Amount
}

func newProgress(total int, earlier Earlier) *progress {
	done := len(earlier.Finished)
	p := &progress{total: total, doneEarlier: done, done: done, running: map[string]*runningAttempt{}}
	for _, run := range slices.Concat(earlier.Failed, earlier.Finished) {
		p.ended.addRun(run)
		if j := run.Judgement; j != nil {
			p.ended.add(spend.Of(j.Usage, j.CostUSD))
		}
	}
	return p
}

func (p *progress) status() Status {
	s := Status{Total: p.total, Spent: p.spent().reported}
	p.locked(func() {
		s.Done = p.done
		for _, id := range slices.Sorted(maps.Keys(p.running)) {
			s.Running = append(s.Running, p.running[id].activity)
		}
		if made := p.done - p.doneEarlier; made > 0 {
			s.Left = time.Since(p.began) / time.Duration(made) * time.Duration(p.total-p.done)
		}
	})
	return s
}

// spent returns the spending so far, with that of the attempts under way.
func (p *progress) spent() (total account) {
	p.locked(func() {
		total = p.ended
		for _, attempt := range p.running {
			total.add(attempt.spent)
		}
	})
	return total
}

func (p *progress) begin(id string) {
	p.locked(func() {
		p.began = cmp.Or(p.began, time.Now())
		p.running[id] = &runningAttempt{activity: Activity{Run: id, Started: time.Now(), Doing: "setting up"}}
	})
}

// end replaces what an attempt reported while it ran with its final figures.
func (p *progress) end(id string, run *record.Run) {
	p.locked(func() {
		p.ended.addRun(run)
		delete(p.running, id)
	})
}

// abandon ends an attempt that has no final figures, and keeps its latest ones.
func (p *progress) abandon(id string) {
	p.locked(func() {
		p.ended.add(p.running[id].spent)
		delete(p.running, id)
	})
}

// addSpent counts spending outside any attempt, which is the judge's.
func (p *progress) addSpent(a spend.Amount) {
	p.locked(func() { p.ended.add(a) })
}

// countDone counts one more job as done, whether it finished or was given up.
func (p *progress) countDone() (done, total int) {
	p.locked(func() {
		p.done++
		done = p.done
	})
	return done, p.total
}

func (p *progress) locked(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
}
