package judge

import (
	"errors"
	"io/fs"

	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// StoredWork returns the work of a run that is on disk. If the run's steps were
// collected when it was measured, steps and answer have them. If steps is nil, the
// transcript is parsed for both.
func StoredWork(rec *replay.Recording, run *record.Run, steps *Steps, answer string) (Work, error) {
	if steps == nil {
		steps = NewSteps(rec.Experiment, run)
		if steps == nil {
			return Work{Run: run}, nil
		}
		trace, err := readrun.Steps(rec.Experiment, run, rec.Transcript, steps.Add)
		if err != nil && run.Status != record.Limit { // an agent that ran out of time may have printed nothing
			return Work{}, err
		}
		answer = trace.Answer
	}
	diff, err := readDiff(rec, run)
	return Work{Run: run, Steps: steps, Answer: answer, Diff: diff}, err
}

// readDiff returns the zero Diff for a run that changed nothing.
func readDiff(rec *replay.Recording, run *record.Run) (workspace.Diff, error) {
	file, err := rec.File(run, resultdir.ChangesFile)
	if errors.Is(err, fs.ErrNotExist) {
		return workspace.Diff{}, nil
	} else if err != nil {
		return workspace.Diff{}, err
	}
	defer file.Close()
	return workspace.ReadDiff(file)
}
