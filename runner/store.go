package runner

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// A store is the results folder of a running experiment, and the runs in it.
type store struct {
	*resultdir.Writer
	experiment *record.Experiment

	mu       sync.Mutex
	finished []*record.Run
	leftOut  []*record.Run   // the last attempts of runs that were given up
	crashed  map[string]bool // the IDs of runs in an attempt at which the agent crashed
}

func (p *Plan) runFile(id string) string {
	return filepath.Join(p.Dir, filepath.FromSlash(resultdir.RunPath(id, resultdir.RunFile)))
}

// openStore takes the results folder, and writes the header.
func (p *Plan) openStore() (*store, error) {
	p.claimDefaultDir()
	w, err := resultdir.Lock(p.Dir)
	if err != nil {
		return nil, fmt.Errorf("cannot write the results: %w", err)
	}
	s := &store{Writer: w, experiment: p.Experiment, crashed: map[string]bool{}}
	// Another bench may have used the folder while this one built its target.
	taken, err := used(p.Dir)
	switch {
	case err != nil || !taken:
	case p.earlier == nil:
		err = errTaken(p.Dir)
	default:
		var ids []string
		if ids, err = w.List(resultdir.RunsDir); err == nil && len(ids) != len(p.tally.finished) {
			err = fmt.Errorf("another bench added runs to %s just now; try again", p.Dir)
		}
		for _, attempt := range p.earlier.Attempts {
			s.noteCrash(attempt)
		}
		s.finished = slices.DeleteFunc(slices.Clone(p.earlier.Runs), func(run *record.Run) bool { return !p.tally.finished[run.ID] })
	}
	if err == nil {
		err = w.SaveExperiment(p.Experiment)
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return s, nil
}

func (s *store) saveRun(run *record.Run, draft *resultdir.Draft) error {
	if err := draft.SaveRun(run); err != nil {
		return fault.Environment("cannot save %s: %w", run.ID, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	run.Crashed = s.crashed[run.ID]
	s.finished = append(s.finished, run)
	return s.checkRoom()
}

func (s *store) saveAttempt(run *record.Run, draft *resultdir.Draft, last bool) error {
	if err := draft.SaveAttempt(run); err != nil {
		return fault.Environment("cannot save an attempt at %s: %w", run.ID, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noteCrash(run)
	if last {
		s.leftOut = append(s.leftOut, run)
	}
	return s.checkRoom()
}

func (s *store) noteCrash(attempt *record.Run) {
	if attempt.AgentFailed() {
		s.crashed[attempt.ID] = true
	}
}

func (s *store) checkRoom() error {
	if s.Full() {
		return fault.Environment("the disk that holds %s is full: no space left for more runs", s.Dir)
	}
	return nil
}

func (s *store) runs() []*record.Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Concat(s.finished, s.leftOut)
}

// noteStop records that the result so far is about to be shown, so that later
// reports allow for that look.
func (s *store) noteStop() {
	blocks, d := 0, &s.experiment.Design
	for _, run := range s.finished {
		blocks = max(blocks, run.Block)
	}
	if blocks > 0 && !slices.Contains(d.Stops, blocks) {
		d.Stops = append(d.Stops, blocks)
	}
}

// close lists what the folder holds in its header, and reads it back as replay will.
func (s *store) close() (*replay.Recording, error) {
	e := s.experiment
	e.Saved = nil
	for _, run := range s.finished {
		e.Saved = append(e.Saved, resultdir.RunPath(run.ID, resultdir.RunFile))
		if run.Judgement != nil {
			e.Saved = append(e.Saved, resultdir.RunPath(run.ID, resultdir.JudgementFile))
		}
	}
	slices.Sort(e.Saved)
	s.finished, s.leftOut = nil, nil
	saveErr := errors.Join(s.SaveExperiment(e), s.Close())
	rec, err := load(s.Dir)
	return rec, errors.Join(saveErr, err)
}
