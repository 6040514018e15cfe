package resultdir

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"

	"github.com/bench/bench/internal/checksum"
	"github.com/bench/bench/record"
)

// A Draft is a run whose files are being written.
type Draft struct {
	w     *Writer
	dir   string
	files map[string]string
}

// NewDraft starts a run's folder.
func (w *Writer) NewDraft() (*Draft, error) {
	d := &Draft{w: w, dir: w.draftName(), files: map[string]string{}}
	return d, w.withRoom(func() error { return w.root.Mkdir(d.dir, 0o777) })
}

// Add makes one of the run's files from what write writes. It may call write twice.
func (d *Draft) Add(name string, write func(io.Writer) error) error {
	return d.w.withRoom(func() error { return d.add(name, write) })
}

func (d *Draft) add(name string, write func(io.Writer) error) error {
	file, err := d.w.root.Create(path.Join(d.dir, name))
	if err != nil {
		return err
	}
	h := checksum.New()
	err = errors.Join(write(io.MultiWriter(file, h)), file.Close())
	d.files[name] = checksum.Sum(h)
	return err
}

// File opens a file that was added.
func (d *Draft) File(name string) (*os.File, error) { return d.w.File(path.Join(d.dir, name)) }

// Withdraw makes a saved attempt a draft again.
func (d *Draft) Withdraw() error {
	name := d.w.draftName()
	if err := d.w.root.Rename(d.dir, name); err != nil {
		return err
	}
	d.dir = name
	return nil
}

// SaveRun sets run.Files and makes the draft a finished run. It never replaces one.
func (d *Draft) SaveRun(run *record.Run) error { return d.save(run, path.Join(RunsDir, run.ID)) }

// SaveAttempt keeps the draft as a failed attempt, under the first free number.
func (d *Draft) SaveAttempt(run *record.Run) error {
	for n := 1; ; n++ {
		name := path.Join(AttemptsDir, run.ID+"."+strconv.Itoa(n))
		if _, err := d.w.root.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			return d.save(run, name)
		} else if err != nil {
			return err
		}
	}
}

func (d *Draft) save(run *record.Run, name string) error {
	run.Files = d.files
	data, err := seal(run)
	if err != nil {
		return err
	}
	flush := []string{d.dir, path.Join(d.dir, RunFile)}
	for file := range d.files {
		flush = append(flush, path.Join(d.dir, file))
	}
	err = d.w.withRoom(func() error {
		if err := d.w.root.WriteFile(flush[1], data, 0o666); err != nil {
			return err
		}
		return d.w.publish(d.dir, name, flush)
	})
	if err == nil {
		d.dir = name
	}
	return err
}
