// Package schedule decides which runs of an experiment start and when, which are
// tried again, and when the experiment stops.
//
// It starts no process and touches no file: a Worker does that. The unit of
// scheduling is the block, which is one run of each condition on one task. The
// runs of a block start together, and the budget stops only between blocks, so
// that drift in the provider and an early stop affect all conditions alike.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// A Config says what to schedule.
type Config struct {
	// Experiment gives the agents, tasks, conditions, design and shard.
	Experiment *record.Experiment
	Earlier    Earlier
	Jobs       int // how many agents may run at once
	Budget     spend.Budget
	// LoginHelp says how to log in to each of the experiment's agents.
	LoginHelp []string

	// NextLook and Decided are used only under --runs auto. NextLook returns the
	// number of blocks after which the results are next looked at. Decided reports
	// at such a look whether an agent needs no more blocks.
	NextLook func(e *record.Experiment, blocksDone int) int
	Decided  func(e *record.Experiment, runs []*record.Run, agent record.Agent) bool

	// Drain, once closed, lets the running agents finish and starts no more.
	Drain <-chan struct{}
	// Log gets a line for each finished run and each retry. It may be nil.
	Log func(line string)
}

// A Scheduler takes one experiment to its end. Only Status may be called while
// Run is running.
type Scheduler struct {
	cfg      Config
	history  *history
	progress *progress
	failures *failures
	pause    pause

	worker Worker
	// running ends, by a call of halt, when no further attempt may start. Attempts
	// under way go on until the context given to Run ends.
	running context.Context
	halt    context.CancelCauseFunc
	slots   chan struct{} // holds one value for each running agent
	group   errgroup.Group
	// agentWorks has an event for each agent that has started a run. It fires when
	// that first run uses a tool or a token, or ends. Until then the agent starts no
	// other run, so a bad login costs one run and not one for each slot.
	agentWorks map[int]*event
}

// New returns a scheduler that has started nothing yet.
func New(cfg Config) *Scheduler {
	return &Scheduler{
		cfg:        cfg,
		history:    newHistory(cfg.Earlier),
		progress:   newProgress(plannedRuns(cfg.Experiment), cfg.Earlier),
		failures:   newFailures(cfg),
		slots:      make(chan struct{}, cfg.Jobs),
		agentWorks: map[int]*event{},
	}
}

// A Result is what a call of Run leaves.
type Result struct {
	// Finished has the saved runs, including those from before a resume.
	Finished []*record.Run
	// Limit is the flag of the budget that held back a block; empty if none did.
	Limit string
}

// Run has w make the runs that are still missing, and notes in the experiment's
// header how it ended. The error is the first reason for which it stopped early,
// which is context.Canceled after a drain. The result is valid even then.
func (s *Scheduler) Run(ctx context.Context, w Worker) (Result, error) {
	s.worker = w
	s.running, s.halt = context.WithCancelCause(ctx)
	defer s.halt(nil)
	// A run gives up its slot before it is saved and judged. This limit keeps
	// a slow judge from falling far behind the agents.
	s.group.SetLimit(2 * s.cfg.Jobs)
	go func() {
		select {
		case <-s.cfg.Drain:
			s.halt(context.Canceled)
		case <-s.running.Done():
		}
	}()

	s.judgeEarlier(ctx)
	limit := s.runBlocks(ctx)
	err := context.Cause(s.running)

	design := &s.cfg.Experiment.Design
	s.cfg.Experiment.Concluded = design.Auto && err == nil && limit == ""
	if limit != "" || err != nil && !errors.Is(err, context.Canceled) {
		s.history.noteStop(design)
	}
	return Result{Finished: s.history.finished, Limit: limit}, err
}

// judgeEarlier has the runs judged that were left undecided before a resume.
func (s *Scheduler) judgeEarlier(ctx context.Context) {
	for _, run := range s.cfg.Earlier.Finished {
		if decidesAll(run.Judgement) || s.halted() {
			continue
		}
		s.group.Go(func() error {
			spent, err := s.worker.Judge(ctx, run)
			s.progress.addSpent(spent)
			s.haltIf(err)
			return nil
		})
	}
}

// runBlocks starts the blocks in order, and waits for them at each look at the
// results. With a fixed number of runs, the only look is at the end. It returns
// the flag of the budget that held back a block, if any did.
func (s *Scheduler) runBlocks(ctx context.Context) (limit string) {
	e := s.cfg.Experiment
	blocks, last := newBlocks(e), BlocksPerAgent(e)
	undecided := make([]int, len(e.Agents))
	for i := range undecided {
		undecided[i] = i
	}
	for done := 0; done < last && len(undecided) > 0 && !s.halted() && limit == ""; {
		look := last
		if e.Design.Auto {
			look = min(look, s.cfg.NextLook(e, done))
		}
		// The loop goes on after the budget is reached, because a later block may
		// have been left half made before a resume, and must still be completed.
		for ; done < look && !s.halted(); done++ {
			for _, agent := range undecided {
				if flag, reached := s.startBlock(ctx, blocks.jobs(agent, done+1)); reached {
					limit = flag
				}
			}
		}
		_ = s.group.Wait() // the goroutines report their errors through halt
		if e.Design.Auto {
			undecided = slices.DeleteFunc(undecided, func(i int) bool { return s.decided(e.Agents[i], done) })
		}
	}
	return limit
}

// decided reports whether an agent stops at the look after n blocks. If it has
// runs from later blocks, it went on at this look before a resume, and so it
// goes on again.
func (s *Scheduler) decided(agent record.Agent, n int) bool {
	runs := s.history.runs()
	wentOn := slices.ContainsFunc(runs, func(run *record.Run) bool {
		return run.Agent == agent.Name && run.Model == agent.Model && run.Block > n
	})
	return !wentOn && s.cfg.Decided(s.cfg.Experiment, runs, agent)
}

// startBlock starts each missing run of a block as a slot falls free. The budget
// can hold back only a block of which nothing has run, so no block is split.
func (s *Scheduler) startBlock(ctx context.Context, block []Job) (flag string, overBudget bool) {
	size := len(block)
	missing := slices.DeleteFunc(block, func(job Job) bool { return s.history.madeEarlier[job.ID] })
	for i, job := range missing {
		if !s.takeSlot(job.Agent) {
			break
		}
		if i == 0 && len(missing) == size {
			if flag, reached := s.cfg.Budget.Reached(s.progress.spent().estimate()); reached {
				s.freeSlot()
				return flag, true
			}
		}
		works := s.agentWorks[job.Agent]
		if works == nil {
			works = newEvent()
			s.agentWorks[job.Agent] = works
		}
		s.group.Go(func() error {
			defer works.fire()
			s.runJob(ctx, job, works.fire)
			return nil
		})
	}
	return "", false
}

// takeSlot waits until the agent may start another run. It returns false, and
// holds no slot, if the experiment has halted in the meantime.
func (s *Scheduler) takeSlot(agent int) bool {
	if works := s.agentWorks[agent]; works != nil {
		<-works.fired
	}
	s.slots <- struct{}{}
	if s.halted() {
		s.freeSlot()
		return false
	}
	return true
}

func (s *Scheduler) freeSlot() { <-s.slots }

func (s *Scheduler) halted() bool { return s.running.Err() != nil }

// haltIf halts the experiment if err is not nil. Only the first error is kept.
func (s *Scheduler) haltIf(err error) {
	if err != nil {
		s.halt(err)
	}
}

func (s *Scheduler) logf(format string, args ...any) {
	if s.cfg.Log != nil {
		s.cfg.Log(fmt.Sprintf(format, args...))
	}
}

// An event happens once, and can be waited for.
type event struct {
	fired chan struct{}
	fire  func() // may be called any number of times
}

func newEvent() *event {
	fired := make(chan struct{})
	return &event{fired, sync.OnceFunc(func() { close(fired) })}
}

// decidesAll reports whether there is a judgement, and it decides every criterion.
func decidesAll(j *record.Judgement) bool {
	return j != nil && !slices.ContainsFunc(j.Checks, func(c record.CheckResult) bool { return c.Score == nil })
}
