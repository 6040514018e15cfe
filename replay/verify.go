package replay

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/bench/bench/internal/checksum"
	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/record"
)

// verify checks the hashes of a run's files in dir, and describes the first damage
// that it finds. If remeasure is set, it also measures the transcript as it reads it.
func (r *ownReader) verify(run *record.Run, dir string, remeasure bool) string {
	folder, err := r.folder.Sub(dir)
	if err != nil {
		return describeDamage("its folder", err)
	}
	defer folder.Close()
	for _, name := range slices.Sorted(maps.Keys(run.Files)) {
		err := readHashed(folder, name, run.Files[name], func(file io.Reader) error {
			if !remeasure || name != resultdir.TranscriptFile {
				return nil
			}
			if _, err := readrun.Measure(r.Experiment, run, file, nil); !readrun.Unparsed(err) {
				return err
			}
			return nil
		})
		if err != nil {
			return describeDamage(name, err)
		}
	}
	return ""
}

// readHashed hands a file to use, and then checks the hash of all of it.
func readHashed(folder *resultdir.Folder, name, hash string, use func(io.Reader) error) error {
	file, err := folder.File(name)
	if err != nil {
		return err
	}
	defer file.Close()
	h := checksum.New()
	content := io.TeeReader(file, h)
	if err := use(content); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, content); err != nil {
		return err
	}
	if checksum.Sum(h) != hash {
		return resultdir.ErrEdited
	}
	return nil
}

func describeDamage(name string, err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return name + " is missing"
	case errors.Is(err, resultdir.ErrEdited):
		return name + " was " + resultdir.ErrEdited.Error()
	}
	return fmt.Sprintf("%s cannot be read (%v)", name, err)
}
