package improve

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// A Failure is a check that some runs of a task did not meet.
type Failure struct {
	Task     string `json:"task"`
	Check    string `json:"check"`
	Failed   int    `json:"failed"`
	Runs     int    `json:"runs"`
	Evidence string `json:"evidence"` // of the first that failed
}

// failures returns the failed checks of a condition, in the suite's order.
func failures(rec *replay.Recording, condition string) []Failure {
	all := []Failure{}
	for _, task := range rec.Experiment.Tasks {
		for _, check := range task.Checks {
			f := Failure{Task: task.Name, Check: check.Name}
			for _, run := range rec.Runs {
				if run.Task == task.Name && run.Condition == condition && run.Counts() {
					f.count(run)
				}
			}
			if f.Failed > 0 && measure.Scored(rec.Experiment, check) {
				all = append(all, f)
			}
		}
	}
	return all
}

func (f *Failure) count(run *record.Run) {
	for _, result := range run.Checks {
		if result.Name != f.Check || result.Score == nil {
			continue
		}
		f.Runs++
		if result.Passed {
			continue
		}
		f.Failed++
		if f.Failed == 1 {
			f.Evidence = result.Evidence
			for _, d := range result.Differences {
				f.Evidence += fmt.Sprintf("\nin %s: expected %s; found %s", d.Location, d.Expected, d.Actual)
			}
		}
	}
}

// A badCall is a help call or a failed call, and how often it was made.
type badCall struct {
	task, topic  string
	help         bool
	call, output string
	times        int
}

// maxBadCalls is the number of different calls that are kept for one task.
const maxBadCalls = 200

// badCalls returns the help calls and failed calls in the runs, the most frequent first.
func badCalls(rec *replay.Recording) ([]badCall, error) {
	var all []badCall
	at, kept := map[[2]string]int{}, map[string]int{}
	for _, run := range rec.Runs {
		if !run.Counts() || run.Metrics[record.HelpCalls]+run.Metrics[record.Errors] == 0 {
			continue
		}
		_, err := readrun.Steps(rec.Experiment, run, rec.Transcript, func(s transcript.Step) {
			if !s.Help && !s.Error {
				return
			}
			key := [2]string{run.Task, clip.Ends(cmp.Or(s.Command, s.Name+" "+s.Input), 400)}
			if i, ok := at[key]; ok {
				all[i].times++
			} else if kept[run.Task] < maxBadCalls {
				kept[run.Task]++
				at[key] = len(all)
				all = append(all, badCall{run.Task, cmp.Or(s.Topic, string(s.Tool)), s.Help, key[1], clip.Ends(s.Output, 600), 1})
			}
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(all, func(a, b badCall) int { return b.times - a.times })
	return all, nil
}
