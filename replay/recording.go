// Package replay loads recordings, verifies them, and applies gates. It needs no
// network, agent or target. A recording is a results folder that bench wrote, or a
// foreign one: transcripts or a CSV table from another tool.
//
// Figures are worked out again from the raw transcripts, by the code that the runner
// uses. If the stored figures were trusted, an edit would go unseen, and a corrected
// rule would never reach old results.
package replay

import (
	"fmt"
	"io"
	"io/fs"
	"path"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/record"
)

// A Recording is one experiment with its runs, measured.
type Recording struct {
	// Dir is the folder or file that it was loaded from.
	Dir        string
	Experiment *record.Experiment
	// Runs has every run that is not damaged. If all attempts at a run failed, the last
	// attempt takes its place here, and does not count in the analysis.
	Runs     []*record.Run
	Attempts []*record.Run // all failed ones
	Problems []Problem
	// Unfinished says that the experiment stopped before the end of its plan, and can be resumed.
	Unfinished bool
	// Successors has the folders that take its place, if it is History.
	Successors []string

	// These are set once Load has checked whether the suite and guidance have changed.
	catalog *catalog
	entry   *entry

	attemptDirs map[*record.Run]string             // slash paths within Dir
	transcripts map[*record.Run]*foreignTranscript // for a foreign recording
}

// File opens one of a run's files, by its name in run.Files. The error is
// fs.ErrNotExist for a file that the recording does not have.
func (r *Recording) File(run *record.Run, name string) (io.ReadCloser, error) {
	if !r.Experiment.Foreign() {
		return openWithin(r.Dir, path.Join(r.runDir(run), name))
	}
	if t := r.transcripts[run]; t != nil && name == resultdir.TranscriptFile {
		return t.open()
	} else if t != nil && name == resultdir.PromptFile {
		return openWithin(t.dir, t.stem()+promptExt)
	}
	return nil, fmt.Errorf("%s: %s of %s: %w", r.Dir, name, run.ID, fs.ErrNotExist)
}

// Transcript opens a run's raw transcript.
func (r *Recording) Transcript(run *record.Run) (io.ReadCloser, error) {
	return r.File(run, resultdir.TranscriptFile)
}

func (r *Recording) runDir(run *record.Run) string {
	if dir, ok := r.attemptDirs[run]; ok {
		return dir
	}
	return path.Join(resultdir.RunsDir, run.ID)
}

// openWithin opens a regular file that no link or ".." puts outside dir.
func openWithin(dir, name string) (io.ReadCloser, error) {
	folder, err := resultdir.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.File(name)
}
