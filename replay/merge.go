package replay

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/record"
)

// copiers is how many runs are copied at once. Each waits for the disk to flush.
const copiers = 16

// Merged says what Merge did.
type Merged struct {
	Dir      string
	Folders  int
	Runs     int
	Repeated int   // copies of a run that were left out
	Planned  int   // runs; 0 if the design does not fix their number
	Missing  []int // shards
}

func (m *Merged) String() string {
	text := fmt.Sprintf("Merged into %s: %s from %s.", m.Dir, prose.Count(m.Runs, "run"), prose.Count(m.Folders, "folder"))
	if m.Repeated > 0 {
		text += fmt.Sprintf("\nRepeated runs, each counted once: %d.", m.Repeated)
	}
	if len(m.Missing) > 0 {
		text += fmt.Sprintf("\nMissing shards: %s. Run them, and merge them with this folder into a new one.", numbers(m.Missing))
	}
	if m.Runs < m.Planned {
		text += fmt.Sprintf("\nThe experiment is not whole: %d runs were planned.", m.Planned)
	}
	return text
}

// A shardRun is a run in the folder that it is copied from.
type shardRun struct {
	from *ownReader
	run  *record.Run
}

// Merge joins the results folders at or below paths, which are the shards of one
// experiment, in the new folder out. Even if Merge is killed, out is either complete
// or not there.
func Merge(paths []string, out string) (*Merged, error) {
	entries, err := os.ReadDir(out)
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return disk.IsDraft(e.Name()) || resultdir.Bookkeeping(e.Name()) })
	if !errors.Is(err, fs.ErrNotExist) && (err != nil || len(entries) > 0) {
		return nil, fmt.Errorf("%s already exists, and is not an empty folder; choose another --out", out)
	}
	shards, err := openShards(paths)
	defer func() {
		for _, shard := range shards {
			shard.close()
		}
	}()
	if err != nil {
		return nil, err
	}
	e, err := mergeHeaders(shards, out)
	if err != nil {
		return nil, err
	}
	runs, attempts, repeated := chooseRuns(shards)
	if len(runs) >= plannedRuns(e) {
		e.MissingShards = nil // there were more shards than blocks
	}
	err = disk.WriteFolder(out, func(draft string) error {
		w, err := resultdir.Lock(draft)
		if err != nil {
			return err
		}
		return errors.Join(writeMerged(w, e, runs, attempts), w.Close())
	}, resultdir.ExperimentFile)
	if err != nil {
		return nil, err
	}
	return &Merged{Dir: out, Folders: len(shards), Runs: len(runs), Repeated: repeated, Planned: plannedRuns(e), Missing: e.MissingShards}, nil
}

// openShards returns the folders that it opened even with an error.
func openShards(paths []string) ([]*ownReader, error) {
	sources, err := findSources(paths)
	if err != nil {
		return nil, err
	}
	var (
		shards     []*ownReader
		recordings []*Recording
	)
	for _, s := range sources {
		dir, ok := s.(ownFolder)
		if !ok {
			return shards, fmt.Errorf("%s is not a results folder that bench wrote, so it cannot be merged", s)
		}
		r, err := openOwn(string(dir))
		if err != nil {
			return shards, err
		}
		r.depth = allHashes
		shards, recordings = append(shards, r), append(recordings, r.Recording)
		first := shards[0]
		same := r.Experiment.ID == first.Experiment.ID && r.Experiment.Judge == first.Experiment.Judge
		if !same && len(r.Problems)+len(first.Problems) == 0 {
			return shards, fmt.Errorf("%s and %s are different experiments (%s); only the shards of one can be merged",
				first.Dir, r.Dir, headerDifference(first.Experiment, r.Experiment))
		}
		if err := errors.Join(r.readRuns(false), r.readAttempts()); err != nil {
			return shards, err
		}
	}
	return shards, Failure(recordings, Damaged)
}

// chooseRuns takes one copy of each run. Of two that differ it takes the one
// that was started first, never the one that did better.
func chooseRuns(shards []*ownReader) (runs, attempts []shardRun, repeated int) {
	chosen, attempted := map[string]shardRun{}, map[string]bool{}
	for _, shard := range shards {
		for _, run := range shard.finished() {
			first, twice := chosen[run.ID]
			if twice {
				repeated++
			}
			if !twice || run.Started.Before(first.run.Started) || run.Started.Equal(first.run.Started) && run.Judgement != nil {
				chosen[run.ID] = shardRun{shard, run}
			}
		}
		for _, run := range shard.Attempts {
			if key := run.ID + " " + run.Started.String(); !attempted[key] {
				attempted[key], attempts = true, append(attempts, shardRun{shard, run})
			}
		}
	}
	return slices.Collect(maps.Values(chosen)), attempts, repeated
}

// writeMerged writes the header last, so that a folder that has one is whole.
func writeMerged(w *resultdir.Writer, e *record.Experiment, runs, attempts []shardRun) error {
	var group errgroup.Group
	group.SetLimit(copiers)
	for _, o := range runs {
		group.Go(func() error { return o.copyRun(w) })
		e.Saved = append(e.Saved, resultdir.RunPath(o.run.ID, resultdir.RunFile))
		if o.run.Judgement != nil {
			e.Saved = append(e.Saved, resultdir.RunPath(o.run.ID, resultdir.JudgementFile))
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, o := range attempts {
		draft, err := o.draft(w)
		if err == nil {
			err = draft.SaveAttempt(o.run)
		}
		if err != nil {
			return err
		}
	}
	slices.Sort(e.Saved)
	return w.SaveExperiment(e)
}

func (o shardRun) copyRun(w *resultdir.Writer) error {
	draft, err := o.draft(w)
	if err != nil {
		return err
	}
	if err := draft.SaveRun(o.run); err != nil || o.run.Judgement == nil {
		return err
	}
	return w.SaveJudgement(o.run.Judgement)
}

// draft copies the run's files, and checks their hashes again as it does. The copies
// are hashed anew, which would otherwise hide an edit made since they were verified.
func (o shardRun) draft(w *resultdir.Writer) (*resultdir.Draft, error) {
	draft, err := w.NewDraft()
	if err != nil {
		return nil, err
	}
	for name, hash := range o.run.Files {
		if name != path.Base(name) || !filepath.IsLocal(name) || !filepath.IsLocal(o.run.ID) {
			return nil, fault.Failed("%s is damaged: the run %s names the file %s", o.from.Dir, o.run.ID, name)
		}
		source := path.Join(o.from.runDir(o.run), name)
		if err := draft.Add(name, func(to io.Writer) error {
			return readHashed(o.from.folder, source, hash, func(from io.Reader) error {
				_, err := io.Copy(to, from)
				return err
			})
		}); err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Join(o.from.Dir, source), err)
		}
	}
	return draft, nil
}
