package improve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/spend"
)

// A Stop says why no further revision was tried.
type Stop string

// The reasons to stop.
const (
	Success   Stop = "success"   // nothing is left to mend on the training tasks
	Stuck     Stop = "stuck"     // the same failure came three times
	Revisions Stop = "revisions" // as many were tried as allowed
	Budget    Stop = "budget"    // what is left is needed for the held-out runs
)

// sameFailures is the number of versions that must fail in the same way for the search to be Stuck.
const sameFailures = 3

// A search is the state of one call of Plan.Run.
type search struct {
	*Plan
	folder *resultdir.Writer
	trials []*Trial
	// ended is how the search ended before it was resumed, if it went on to the test.
	ended *searchEnd

	// spent is the total; agents and revising are its two parts.
	spent, agents, revising spend.Amount
	runs                    int
	warned                  []string // the stages' warnings that have been logged
}

// A searchEnd says how the search ended. It is stored before the held-out tasks are
// run, so that a resume cannot choose another revision after their result is known.
type searchEnd struct {
	Stop   Stop `json:"stop"`
	Tried  int  `json:"tried"`
	Winner int  `json:"winner"`
}

// find measures the original and then one revision after another.
func (s *search) find(ctx context.Context) (searchEnd, error) {
	if err := s.readJSON(resultdir.SearchFile, &s.ended); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return searchEnd{}, err
	}
	for n := 0; ; n++ {
		whole, err := s.try(ctx, n)
		switch {
		case err != nil:
			return searchEnd{}, err
		case s.ended != nil && (n == s.ended.Tried || !whole):
			return *s.ended, nil
		case !whole:
			return searchEnd{Budget, n - 1, s.best().Revision}, nil
		}
		if stop := s.stop(); stop != "" && s.ended == nil {
			return searchEnd{stop, n, s.best().Revision}, nil
		}
	}
}

// try measures revision n on the training tasks, and reports whether the budget
// let it finish. An unfinished stage gives no Trial, since it lacks some tasks.
func (s *search) try(ctx context.Context, n int) (whole bool, err error) {
	r := &revision{skill: s.original}
	if n > 0 {
		if r, err = s.revision(ctx, n); err != nil {
			return false, err
		}
	}
	s.cfg.Logf("Measuring %s on the training tasks.", versionName(n))
	rec, whole, err := s.run(ctx, s.training(n, r.skill))
	if err != nil || !whole {
		return false, err
	}
	trial, err := newTrial(n, r, rec)
	if err != nil {
		return false, err
	}
	if n == 0 && trial.Invalid != "" {
		return false, fault.Failed("the runs in %s are invalid, so no revision could be judged by them: %s; see: bench analyze %[1]s", rec.Dir, trial.Invalid)
	}
	s.trials = append(s.trials, trial)
	return true, nil
}

func versionName(n int) string {
	if n == 0 {
		return "the original"
	}
	return fmt.Sprint("revision ", n)
}

func (s *search) best() *Trial {
	best := &Trial{}
	for i, t := range s.trials {
		if i == 0 || t.beats(best) {
			best = t
		}
	}
	return best
}

func (s *search) stop() Stop {
	last := s.trials[len(s.trials)-1]
	alike := slices.DeleteFunc(slices.Clone(s.trials), func(t *Trial) bool { return t.failure() != last.failure() })
	switch {
	case s.best().succeeds(s.trials[0]):
		return Success
	case len(alike) >= sameFailures:
		return Stuck
	case last.Revision >= s.Revisions:
		return Revisions
	case !s.affordsAnother():
		return Budget
	}
	return ""
}

// affordsAnother reports whether the budget has room for one more revision and
// for the held-out runs, without which there is no result. It goes by the cost so far.
func (s *search) affordsAnother() bool {
	expected := s.agents.Times(float64(s.stageRuns+s.Test.Runs) / float64(max(s.runs, 1)))
	expected.Add(s.revising.Times(1 / float64(max(len(s.trials)-1, 1))))
	expected.Add(s.spent)
	_, exhausted := s.cfg.Budget().Reached(expected)
	return !exhausted
}

func (s *search) readJSON(name string, v any) error {
	file, err := s.folder.File(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := json.NewDecoder(file).Decode(v); err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(s.Dir, name), err)
	}
	return nil
}

func (s *search) writeJSON(name string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return s.folder.WriteFile(name, append(data, '\n'))
}
