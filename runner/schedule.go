package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// An execution is the state of one call of Plan.Run.
type execution struct {
	*Plan
	store  *store
	health *health
	// halted ends when no further run may start. Those under way go on until
	// Run's own context ends.
	halted context.Context
	halt   context.CancelCauseFunc
	slots  chan struct{} // one for each running agent
	group  errgroup.Group
	// proven has, for each cell, a gate that opens once its first run shows that
	// the agent works. Until then that run is alone, so a bad login costs one.
	proven map[*cell]*gate
	// untouched tells, by task name, whether the checks pass with no work done.
	untouched map[string]func() bool
	// unanswered counts the latest runs on which the judge gave nothing usable.
	unanswered atomic.Int32
}

// Run makes the plan's runs, saving each as it ends. If it stops early it
// returns the runs so far with the error, which says how to resume; the
// recording is nil only if nothing was started.
func (p *Plan) Run(ctx context.Context) (*replay.Recording, error) {
	if err := p.Ready(); err != nil {
		return nil, err
	}
	store, err := p.openStore()
	if err != nil {
		return nil, err
	}
	x := &execution{Plan: p, store: store, health: newHealth(p), slots: make(chan struct{}, p.cfg.Limits.Jobs), proven: map[*cell]*gate{}}
	x.untouched = p.untouchedChecks(context.WithoutCancel(ctx))
	x.halted, x.halt = context.WithCancelCause(ctx)
	defer x.halt(nil)
	// Saving and judging go on beside the next runs, but must not fall far behind.
	x.group.SetLimit(2 * p.cfg.Limits.Jobs)
	go func() {
		select {
		case <-p.cfg.Hooks.Drain:
			x.halt(context.Canceled)
		case <-x.halted.Done():
		}
	}()

	x.judgeEarlier(ctx)
	limit := x.runCells(ctx)
	stopped := context.Cause(x.halted)
	p.Experiment.Concluded = p.cfg.Design.Auto && stopped == nil && limit == ""
	if limit != "" || stopped != nil && !errors.Is(stopped, context.Canceled) {
		store.noteStop()
	}
	rec, err := store.close()
	if stopped != nil {
		err = stopped // the first fault explains any that follows
	} else if err == nil && limit == "" && len(rec.Runs) > 0 && !slices.ContainsFunc(rec.Runs, (*record.Run).Counts) {
		err = fault.Environment("no run finished: %s", describeStop(rec.Runs[0]))
	}
	if limit != "" {
		p.cfg.logf("Stopped at %s. To go on, give a higher one to: %s", limit, p.resumeCommand())
	}
	return rec, p.WithRemedy(err)
}

// WithRemedy adds to an error how to go on after it.
func (p *Plan) WithRemedy(err error) error {
	switch {
	case err == nil || errors.Is(err, errBrokenCheck):
		return err
	case errors.Is(err, context.Canceled):
		err = interrupted{err}
	}
	return fmt.Errorf("%w\nFinished runs are kept. To go on: %s", err, p.resumeCommand())
}

type interrupted struct{ error }

func (interrupted) Error() string   { return "interrupted" }
func (i interrupted) Unwrap() error { return i.error }

func (p *Plan) resumeCommand() string {
	if p.cfg.Output.Within != "" {
		return "bench improve --resume " + shell.Quote(p.cfg.Output.Within)
	}
	command := "bench"
	if p.cfg.Hooks.Kind != record.KindCompare {
		command += " " + string(p.cfg.Hooks.Kind)
	}
	return command + " --resume " + shell.Quote(p.Dir)
}

// runCells runs the blocks in turn, up to each look at the results: under a
// fixed design that is the end. It returns the limit that stopped it, if any.
func (x *execution) runCells(ctx context.Context) (limit string) {
	open, blocks, done := slices.Clone(x.cells), x.sequence(), 0
	for len(open) > 0 && done < x.blocksPerCell() && x.halted.Err() == nil && limit == "" {
		look := x.blocksPerCell()
		if x.cfg.Design.Auto {
			look = min(look, analyze.NextLook(x.Experiment, done))
		}
		for ; done < look && x.halted.Err() == nil; done++ {
			for _, c := range open {
				if reached := x.runBlock(ctx, blocks.block(c, done+1)); reached != "" {
					limit = reached
				}
			}
		}
		_ = x.group.Wait() // faults go to halt
		if x.cfg.Design.Auto {
			open = slices.DeleteFunc(open, func(c *cell) bool { return x.settled(c, done) })
		}
	}
	return limit
}

// settled reports whether a cell stops after n blocks. One that has runs past
// them went on at this look before it was resumed, and does so again.
func (x *execution) settled(c *cell, n int) bool {
	runs := x.store.runs()
	if slices.ContainsFunc(runs, func(run *record.Run) bool { return c.made(run) && run.Block > n }) {
		return false
	}
	return analyze.Settled(x.Experiment, runs, c.Agent)
}

// runBlock starts the block's runs that are not yet made, each as a slot falls
// free. The budget holds back only whole blocks, so that no pair is split.
func (x *execution) runBlock(ctx context.Context, block []job) (limit string) {
	size := len(block)
	block = slices.DeleteFunc(block, func(j job) bool { return x.tally.finished[j.id] })
	for i, j := range block {
		if !x.acquire(j.cell) {
			return ""
		}
		if i == 0 && len(block) == size {
			if limit = x.overBudget(); limit != "" {
				<-x.slots
				return limit
			}
		}
		if x.proven[j.cell] == nil {
			x.proven[j.cell] = newGate()
		}
		proven := x.proven[j.cell]
		x.group.Go(func() error {
			defer proven.open()
			x.fail(x.run(ctx, j, proven.open))
			return nil
		})
	}
	return ""
}

// acquire waits until another of the cell's runs may start.
func (x *execution) acquire(c *cell) bool {
	if g := x.proven[c]; g != nil {
		<-g.opened
	}
	x.slots <- struct{}{}
	if x.halted.Err() != nil {
		<-x.slots
		return false
	}
	return true
}

// fail stops the experiment if err is not nil. The first fault is the one reported.
func (x *execution) fail(err error) {
	if err != nil {
		x.halt(err)
	}
}

type gate struct {
	opened chan struct{}
	open   func()
}

func newGate() *gate {
	opened := make(chan struct{})
	return &gate{opened, sync.OnceFunc(func() { close(opened) })}
}
