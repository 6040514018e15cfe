package resultdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bench/bench/record"
)

// Header returns the header of the experiment in the results folder dir.
func Header(dir string) (*record.Experiment, error) {
	var e *record.Experiment
	folder, err := Open(dir)
	if err == nil {
		e, err = folder.Experiment()
		err = errors.Join(err, folder.Close())
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s holds no experiment; name the folder that has %s", dir, ExperimentFile)
	}
	return e, err
}

// Unstarted reports whether dir is absent, or holds only what an experiment or an
// improvement leaves if it is killed before it writes its first header.
func Unstarted(dir string) bool {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		emptyTraining := e.Name() == FirstTrainingDir && e.IsDir() && Unstarted(filepath.Join(dir, e.Name()))
		return !Bookkeeping(e.Name()) && !emptyTraining
	})
}
