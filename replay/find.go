package replay

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/resultdir"
)

// maxDepth bounds the search for recordings below a folder.
const maxDepth = 4

// A source is a recording that was found, and is not yet read.
type source interface {
	load(Options) (*Recording, error)
}

type finder struct {
	sources []source
	seen    map[string]bool
	named   map[string]*foreignFolder // the transcripts given one by one, by folder
}

func findSources(paths []string) ([]source, error) {
	if len(paths) == 0 {
		return nil, errors.New("name a results folder, a transcript or a CSV table")
	}
	f := finder{seen: map[string]bool{}, named: map[string]*foreignFolder{}}
	for _, path := range paths {
		if err := f.find(path); err != nil {
			return nil, err
		}
	}
	return f.sources, nil
}

func (f *finder) find(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w; name a results folder, a transcript or a CSV table", path, fs.ErrNotExist)
	case err != nil:
		return err
	case filepath.Base(path) == resultdir.ExperimentFile:
		path = filepath.Dir(path)
	case !info.IsDir():
		return f.addFile(path)
	}
	found, err := f.search(path, 0)
	if err == nil && !found {
		err = fmt.Errorf("%s holds no recording: it has no %s, and no transcripts named like plain-r1.jsonl", path, resultdir.ExperimentFile)
	}
	return err
}

// isNew reports whether path is met for the first time.
func (f *finder) isNew(path string) bool {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	seen := f.seen[path]
	f.seen[path] = true
	return !seen
}

func (f *finder) addFile(path string) error {
	if !f.isNew(path) {
		return nil
	}
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".csv" || ext == ".tsv" {
		f.sources = append(f.sources, tableFile(path))
		return nil
	}
	dir := filepath.Dir(path)
	t, numbered := newTranscript(dir, filepath.Base(path))
	t.named = true
	if folder := f.named[dir]; numbered && folder != nil {
		folder.path, folder.transcripts = dir, append(folder.transcripts, t)
		return nil
	}
	folder := &foreignFolder{path: path, dir: dir, transcripts: []*foreignTranscript{t}, hasSideFiles: numbered}
	if numbered {
		f.named[dir] = folder
	}
	f.sources = append(f.sources, folder)
	return nil
}

// search adds the recordings at or below dir, and reports whether there are any.
// It follows no link.
func (f *finder) search(dir string, depth int) (bool, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return false, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") })
	if has(entries, resultdir.FirstTrainingDir) && has(entries, resultdir.RevisionsDir) {
		// This is the output of bench improve. Its training runs were used to choose
		// the revision, so only the held-out runs are a fair result.
		if !has(entries, resultdir.HeldOutDir) {
			return false, nil
		}
		return f.search(filepath.Join(dir, resultdir.HeldOutDir), depth)
	}
	s := sourceIn(dir, entries)
	found := s != nil
	if found && f.isNew(dir) {
		f.sources = append(f.sources, s)
	}
	if _, ours := s.(ownFolder); ours || depth == maxDepth {
		return found, nil
	}
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != "node_modules" {
			below, err := f.search(filepath.Join(dir, entry.Name()), depth+1)
			if err != nil {
				return false, err
			}
			found = found || below
		}
	}
	return found, nil
}

func has(entries []fs.DirEntry, name string) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
}

// sourceIn returns the recording that dir is; nil if it is none. It also knows a
// results folder that has lost its header.
func sourceIn(dir string, entries []fs.DirEntry) source {
	// Another tool's folder may have a file of the same name as our header.
	if folder := foreignIn(dir, entries); folder != nil && (!has(entries, resultdir.ExperimentFile) || !has(entries, resultdir.RunsDir)) {
		return folder
	}
	if has(entries, resultdir.ExperimentFile) || has(entries, resultdir.RunsDir) && holdsOurRun(dir) {
		return ownFolder(dir)
	}
	return nil
}

func holdsOurRun(dir string) bool {
	folder, err := resultdir.Open(dir)
	if err != nil {
		return false
	}
	defer folder.Close()
	ids, _ := folder.List(resultdir.RunsDir)
	return slices.ContainsFunc(ids, func(id string) bool {
		_, err := folder.Run(id)
		return err == nil
	})
}
