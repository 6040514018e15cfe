package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/bench/bench/internal/criteria"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/record"
)

// An ownFolder is a results folder that bench wrote.
type ownFolder string

// An ownReader reads the runs of an ownFolder.
type ownReader struct {
	*Recording
	folder *resultdir.Folder
	depth  depth
}

// A depth is how much of a run is read.
type depth int

const (
	remeasured depth = iota // every file is verified, and the transcript is measured again
	allHashes               // every file is verified, and the stored figures are kept
	sealedOnly              // only the files that carry their own hash are read
)

func (dir ownFolder) load(o Options) (*Recording, error) {
	r, err := openOwn(string(dir))
	if err != nil {
		return nil, err
	}
	defer r.close()
	if o.Stored {
		r.depth, o.Suite, o.Prices = sealedOnly, nil, nil
	}
	changed, err := r.apply(o)
	if err != nil {
		return nil, err
	}
	if err := r.readRuns(!changed); err != nil {
		return nil, err
	}
	if err := r.readAttempts(); err != nil {
		return nil, err
	}
	slices.SortStableFunc(r.Runs, func(a, b *record.Run) int { return cmp.Or(a.Block-b.Block, cmp.Compare(a.ID, b.ID)) })
	r.checkPlan()
	if o.Baseline != "" {
		err = putFirst(r.Experiment, o.Baseline, r.Dir)
	}
	return r.Recording, err
}

func openOwn(dir string) (*ownReader, error) {
	folder, err := resultdir.Open(dir)
	if err != nil {
		return nil, err
	}
	r := &ownReader{Recording: &Recording{Dir: dir, attemptDirs: map[*record.Run]string{}}, folder: folder}
	r.Experiment, err = folder.Experiment()
	switch e := r.Experiment; {
	case errors.Is(err, resultdir.ErrEdited) && !e.Foreign() && len(e.Conditions) > 0:
		r.problemf(Damaged, "", "%s was %v.", resultdir.ExperimentFile, resultdir.ErrEdited)
	case errors.Is(err, resultdir.ErrEdited), errors.Is(err, fs.ErrNotExist):
		r.close()
		return nil, fault.Failed("%s is damaged: %w", dir, err)
	case err != nil:
		r.close()
		return nil, err
	case e.Format < 1 || len(e.Conditions) == 0:
		r.close()
		return nil, fault.Failed("%s is damaged: %s has no format or no conditions", dir, resultdir.ExperimentFile)
	}
	return r, nil
}

func (r *ownReader) close() {
	_ = r.folder.Close() // it was only read
}

// apply replaces the recording's checks and prices with those in o, and reports
// whether it did. Figures are then expected to differ from the stored ones.
func (r *ownReader) apply(o Options) (bool, error) {
	e := r.Experiment
	if o.Prices != nil {
		e.Prices = o.Prices
	}
	if o.Suite == nil {
		return o.Prices != nil, nil
	}
	checks := map[string][]record.Check{}
	for _, task := range o.Suite.Tasks {
		checks[task.Name] = task.Checks
	}
	for i := range e.Tasks {
		current, ok := checks[e.Tasks[i].Name]
		if !ok {
			return false, fmt.Errorf("%s has the task %q, and the suite %s does not; leave --suite out", r.Dir, e.Tasks[i].Name, o.Suite.Name)
		}
		e.Tasks[i].Checks = current
		e.Tasks[i].Checks = criteria.ForBlindJudge(e.Tasks[i], e.Conditions)
	}
	r.problemf(Note, "", "The runs are graded by the checks that the suite %s has now. Those on the workspace keep their stored results.", o.Suite.Name)
	return true, nil
}
