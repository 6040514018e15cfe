package replay

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/record"
)

// A loadedRun is the result of reading one run's folder.
type loadedRun struct {
	run    *record.Run // nil if it is damaged
	damage string
	moved  []string
}

func (r *ownReader) readRuns(compare bool) error {
	ids, err := r.folder.List(resultdir.RunsDir)
	if err != nil {
		return err
	}
	saved := map[string]bool{}
	for _, name := range r.Experiment.Saved {
		saved[name] = true
		ids = append(ids, path.Base(path.Dir(name)))
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	loaded := make([]loadedRun, len(ids))
	inParallel(len(ids), func(i int) {
		loaded[i] = r.readRun(ids[i], saved[resultdir.RunPath(ids[i], resultdir.JudgementFile)])
	})
	var moved []string
	for i, read := range loaded {
		if read.run == nil {
			r.problemf(Damaged, ids[i], "%s. It is left out; restore it from version control.", read.damage)
			continue
		}
		r.Runs = append(r.Runs, read.run)
		for _, change := range read.moved {
			moved = append(moved, ids[i]+" "+change)
		}
	}
	if compare && len(moved) > 0 {
		r.problemf(Moved, "", "Some figures moved because bench's rules have changed since version %s; the files are intact. The new ones are shown: %s.",
			r.Experiment.Bench, shortList(moved, "; "))
	}
	return nil
}

func (r *ownReader) readRun(id string, judged bool) loadedRun {
	run, err := r.folder.Run(id)
	if err != nil {
		return loadedRun{damage: describeDamage(resultdir.RunFile, err)}
	}
	if run.ID != id || run.Experiment != r.Experiment.ID {
		return loadedRun{damage: "its folder holds another run, or one of another experiment"}
	}
	if run.Files[resultdir.TranscriptFile] == "" || run.Metrics == nil {
		return loadedRun{damage: resultdir.RunFile + " names no transcript, or has no metrics"}
	}
	run.Judgement, err = r.judgement(id)
	if err != nil && (judged || !errors.Is(err, fs.ErrNotExist)) {
		return loadedRun{damage: describeDamage(resultdir.JudgementFile, err)}
	}
	if r.depth != allHashes {
		measure.AddCost(r.Experiment, run)
		if run.Judgement != nil {
			measure.Grade(r.Experiment, run)
		}
	}
	if r.depth == sealedOnly {
		return loadedRun{run: run}
	}
	before := *run
	if damage := r.verify(run, path.Join(resultdir.RunsDir, id), r.depth == remeasured); damage != "" {
		return loadedRun{damage: damage}
	}
	return loadedRun{run: run, moved: movedFigures(&before, run)}
}

func (r *ownReader) judgement(id string) (*record.Judgement, error) {
	j, err := r.folder.Judgement(id)
	if err == nil && j.Run != id {
		err = resultdir.ErrEdited
	}
	if err != nil {
		return nil, err
	}
	return j, nil
}

func (r *ownReader) readAttempts() error {
	names, err := r.folder.List(resultdir.AttemptsDir)
	if err != nil || len(names) == 0 {
		return err
	}
	last, wasted := map[string]*record.Run{}, map[string]record.Metrics{}
	for _, name := range names {
		dir := path.Join(resultdir.AttemptsDir, name)
		run, err := r.folder.Attempt(name)
		damage := ""
		if err != nil {
			damage = describeDamage(resultdir.RunFile, err)
		} else if r.depth != sealedOnly {
			damage = r.verify(run, dir, false)
		}
		if damage != "" {
			r.problemf(Damaged, dir, "%s.", damage)
			continue
		}
		r.Attempts, r.attemptDirs[run] = append(r.Attempts, run), dir
		if measure.AgentFailed(run) {
			wasted[run.ID] = sumOf(wasted[run.ID], run.Metrics)
		}
		if before := last[run.ID]; run.Status == record.InfraError && (before == nil || !run.Started.Before(before.Started)) {
			last[run.ID] = run
		}
	}
	for _, run := range r.Runs {
		delete(last, run.ID)
	}
	r.Runs = slices.AppendSeq(r.Runs, maps.Values(last))
	for _, run := range r.Runs {
		run.Wasted, run.Crashed = wasted[run.ID]
	}
	return nil
}

func sumOf(a, b record.Metrics) record.Metrics {
	sum := record.Metrics{}
	maps.Copy(sum, a)
	for metric, v := range b {
		sum[metric] += v
	}
	return sum
}
