package judge

import (
	"context"
	"errors"
	"io/fs"

	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// Grade is Decide for a run of a recording on disk.
func (j *Judge) Grade(ctx context.Context, rec *replay.Recording, run *record.Run) (*record.Judgement, error) {
	diff, err := readDiff(rec, run)
	if err != nil {
		return nil, err
	}
	steps := func(each func(transcript.Step)) (string, error) {
		trace, err := readrun.Steps(rec.Experiment, run, rec.Transcript, each)
		if run.Status == record.Limit {
			err = nil // an agent that ran out of time may have printed nothing
		}
		return trace.Answer, err
	}
	return j.Decide(ctx, rec.Experiment, Work{Run: run, Steps: steps, Diff: diff})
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
