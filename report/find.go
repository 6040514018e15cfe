package report

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// FindRun returns the run whose ID is name, or else the only one whose ID holds it.
func FindRun(rec *replay.Recording, name string) (*record.Run, error) {
	const mostNamed = 8
	var matches []*record.Run
	for _, run := range rec.Runs {
		if run.ID == name {
			return run, nil
		}
		if strings.Contains(run.ID, name) {
			matches = append(matches, run)
		}
	}
	problem := fmt.Sprintf("has %d runs like %q", len(matches), name)
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(rec.Runs) == 0:
		return nil, fmt.Errorf("%s has no runs", rec.Dir)
	case len(matches) == 0:
		problem, matches = fmt.Sprintf("has no run %q", name), rec.Runs
	case name == "":
		problem = fmt.Sprintf("has %d runs", len(matches))
	}
	var ids []string
	for _, run := range matches[:min(len(matches), mostNamed)] {
		ids = append(ids, run.ID)
	}
	if len(matches) > mostNamed {
		ids = append(ids, "... ('bench analyze --format csv' lists them all)")
	}
	return nil, fmt.Errorf("%s %s; name one of %s", rec.Dir, problem, strings.Join(ids, ", "))
}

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
