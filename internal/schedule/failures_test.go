package schedule

import (
	"errors"
	"strings"
	"testing"

	"github.com/bench/bench/record"
)

func crash(t *try) { t.fail(record.CauseCrash, 0) }

func TestStopsWhenEveryConditionKeepsFailing(t *testing.T) {
	w, _, err := simulate(t, newConfig(9, 1), crash)
	same(t, "stopped", strings.HasPrefix(errorText(err), "every run of fake fails"), true)
	same(t, "attempts by block", blockSizes(w.failed), []int{4, 4})
}

func TestGoesOnWhenOnlyOneConditionFails(t *testing.T) {
	_, result, err := simulate(t, newConfig(9, 1), func(t *try) {
		if t.Run.Condition == "guided" {
			crash(t)
		} else {
			t.succeed()
		}
	})
	same(t, "error", errorText(err), "")
	same(t, "finished", len(result.Finished), 9)
}

func TestResumeGetsPastTheRunsThatStoppedIt(t *testing.T) {
	cfg := newConfig(3, 1)
	cfg.Earlier.GivenUp = []*record.Run{earlierRun("plain", 1), earlierRun("guided", 1), earlierRun("plain", 2), earlierRun("guided", 2)}
	_, result, err := simulate(t, cfg, func(t *try) {
		if t.job.Block < 3 {
			crash(t)
		} else {
			t.succeed()
		}
	})
	same(t, "error", errorText(err), "")
	same(t, "blocks", blockSizes(result.Finished), []int{0, 0, 2})
}

func TestStopsOnlyAtACheckThatHasNeverWorked(t *testing.T) {
	for name, c := range map[string]struct {
		worksIn, finished int
		stops             bool
	}{
		"never works": {finished: 2, stops: true},
		"works once":  {worksIn: 2, finished: 10},
	} {
		cfg := newConfig(5, 1)
		cfg.Experiment.Tasks[0].Checks = []record.Check{{Name: "tests", Run: "make test"}}
		_, result, err := simulate(t, cfg, func(t *try) {
			t.succeed()
			t.Run.Checks = []record.CheckResult{{Name: "tests", Error: "no make"}}
			if t.order == c.worksIn {
				t.Run.Checks[0].Error = ""
			}
		})
		same(t, name+": stops", errors.Is(err, ErrBrokenCheck), c.stops)
		same(t, name+": finished", len(result.Finished), c.finished)
	}
}
