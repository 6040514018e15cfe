package report

import (
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// Prompt returns what the agent was asked in a run, or "" if that is not known.
func Prompt(rec *replay.Recording, run *record.Run) (string, error) {
	if text, err := readFile(rec, run, resultdir.PromptFile); text != "" || err != nil {
		return text, err
	}
	if i := slices.IndexFunc(rec.Experiment.Tasks, func(t record.Task) bool { return t.Name == run.Task }); i >= 0 {
		return rec.Experiment.Tasks[i].Prompt, nil
	}
	return "", nil
}

// readFile returns the start of one of a run's files, or "" if it has none such.
func readFile(rec *replay.Recording, run *record.Run, name string) (string, error) {
	const most = 16 << 20
	file, err := rec.File(run, name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, most))
	return string(data), err
}
