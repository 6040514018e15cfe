package schedule

import (
	"context"

	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// A Worker does the work that a Scheduler orders. It is called from several
// goroutines at once.
type Worker interface {
	// Try makes the nth attempt at a job, counting from 1. A failure of the agent
	// or the task goes in the status of the attempt's run. An error means that
	// there is nothing to save, and halts the experiment.
	Try(ctx context.Context, job Job, n int, m *Monitor) (*Attempt, error)
	// Judge has a run from before a resume judged, if its task needs a judge, and
	// returns what that cost. An error halts the experiment.
	Judge(ctx context.Context, run *record.Run) (spend.Amount, error)
}

// An Attempt is one try at a job, graded but not yet saved. The scheduler calls
// either SaveFailed, or SaveRun and then Judge.
type Attempt struct {
	Run    *record.Run
	Cutoff Cutoff

	// SaveRun saves the attempt as the job's result.
	SaveRun func() error
	// SaveFailed saves it apart from the results, as evidence of what went wrong.
	SaveFailed func() error
	// Judge is Worker.Judge for this run.
	Judge func(context.Context) (spend.Amount, error)
}

// A Cutoff is a reason for ending an attempt that its run's status does not show.
type Cutoff int

const (
	// NoCutoff means that the run's status tells the whole story.
	NoCutoff Cutoff = iota
	// Interrupted means that the user cancelled the experiment during the attempt.
	Interrupted
	// AnswerKnown means that the agent was ended, as completed, because it had
	// already done what the experiment looks for.
	AnswerKnown
)

// A Monitor is how an attempt reports to the scheduler while it is under way.
type Monitor struct {
	id         string
	progress   *progress
	agentWorks func()
	halt       func(error)
}

// Doing sets the text that the progress display shows for the attempt.
func (m *Monitor) Doing(text string) {
	m.progress.locked(func() { m.progress.running[m.id].activity.Doing = text })
}

// Spent sets what the attempt has used so far, which counts against the budget.
func (m *Monitor) Spent(a spend.Amount) {
	m.progress.locked(func() { m.progress.running[m.id].spent = a })
}

// AgentWorks says that the agent has reached its model, so that more of its runs
// may start.
func (m *Monitor) AgentWorks() { m.agentWorks() }

// Halt keeps any further attempt from starting, and makes err the experiment's
// error. This attempt goes on and is saved. It may be called after Try has returned.
func (m *Monitor) Halt(err error) { m.halt(err) }
