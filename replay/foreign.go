package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// A foreignTranscript is the file of one foreign run.
type foreignTranscript struct {
	dir, file string
	condition string
	repeat    int
	named     bool // the user named the file, so it may be a link or a pipe
}

// newTranscript reports whether the file is named CONDITION-rN.json or .jsonl.
// If not, it is the one run of a condition of its own.
func newTranscript(dir, file string) (*foreignTranscript, bool) {
	t := &foreignTranscript{dir: dir, file: file, repeat: 1}
	t.condition = t.stem()
	condition, repeat, ok := splitRunName(t.condition)
	ok = ok && isJSON(file)
	if ok {
		t.condition, t.repeat = condition, repeat
	}
	return t, ok
}

func isJSON(file string) bool {
	ext := strings.ToLower(filepath.Ext(file))
	return ext == ".json" || ext == ".jsonl"
}

func splitRunName(stem string) (condition string, repeat int, ok bool) {
	at := max(strings.LastIndex(stem, "-r"), strings.LastIndex(stem, "-R"))
	if at < 1 {
		return "", 0, false
	}
	n, err := strconv.ParseUint(stem[at+2:], 10, 30)
	return stem[:at], int(n), err == nil
}

func (t *foreignTranscript) stem() string { return strings.TrimSuffix(t.file, filepath.Ext(t.file)) }

func (t *foreignTranscript) open() (io.ReadCloser, error) {
	if t.named {
		return os.Open(filepath.Join(t.dir, t.file))
	}
	return openWithin(t.dir, t.file)
}

// A foreignFolder is transcripts that bench did not record.
type foreignFolder struct {
	path, dir    string // path is the file, if there is only one
	transcripts  []*foreignTranscript
	hasSideFiles bool     // files such as meta.txt, which the skillpack tool writes, may lie beside them
	others       []string // the folder's other files, if it is read whole
}

func (f *foreignFolder) String() string { return f.path }

func foreignIn(dir string, entries []fs.DirEntry) *foreignFolder {
	f := &foreignFolder{path: dir, dir: dir, hasSideFiles: true, others: []string{}}
	for _, entry := range entries {
		if t, ok := newTranscript(dir, entry.Name()); ok && !entry.IsDir() {
			f.transcripts = append(f.transcripts, t)
		} else if !entry.IsDir() {
			f.others = append(f.others, entry.Name())
		}
	}
	if len(f.transcripts) == 0 {
		return nil
	}
	return f
}

func (f *foreignFolder) load(o Options) (*Recording, error) {
	e := &record.Experiment{Kind: record.KindCompare, Prices: o.Prices}
	r := &Recording{Dir: f.path, Experiment: e, transcripts: map[*record.Run]*foreignTranscript{}}
	if err := f.addRuns(r); err != nil {
		return nil, err
	}
	if err := chooseBaseline(e, o.Baseline, f.path); err != nil {
		return nil, err
	}
	meta, err := f.describe(r, o)
	if err != nil {
		return nil, err
	}
	errs := make([]error, len(r.Runs))
	inParallel(len(errs), func(i int) { errs[i] = f.measure(r, r.Runs[i], meta) })
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	conditions := e.ConditionNames()
	slices.SortStableFunc(r.Runs, func(a, b *record.Run) int {
		return cmp.Compare(slices.Index(conditions, a.Condition), slices.Index(conditions, b.Condition))
	})
	f.checkFiles(r, meta)
	assignAgents(e, r.Runs)
	return r, nil
}

func (f *foreignFolder) addRuns(r *Recording) error {
	slices.SortStableFunc(f.transcripts, func(a, b *foreignTranscript) int {
		return cmp.Or(cmp.Compare(a.condition, b.condition), a.repeat-b.repeat)
	})
	for i, t := range f.transcripts {
		if i == 0 || f.transcripts[i-1].condition != t.condition {
			r.Experiment.Conditions = append(r.Experiment.Conditions, record.Condition{Name: t.condition})
		} else if before := f.transcripts[i-1]; before.repeat == t.repeat {
			return fmt.Errorf("%s: %s and %s are the same run; remove or rename one", f.dir, before.file, t.file)
		}
		run := &record.Run{ID: t.stem(), Condition: t.condition, Repeat: t.repeat}
		r.Runs, r.transcripts[run] = append(r.Runs, run), t
	}
	return nil
}

func (f *foreignFolder) measure(r *Recording, run *record.Run, meta metadata) error {
	t := r.transcripts[run]
	name := filepath.Join(t.dir, t.file)
	file, err := t.open()
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer file.Close()
	run.Task, run.Model = r.Experiment.Tasks[0].Name, meta["model"] // the model sets the price; assignAgents may change it
	trace, err := readrun.Measure(r.Experiment, run, file, nil)
	if errors.Is(err, transcript.ErrEmpty) && len(f.transcripts) > 1 {
		// An agent that died at once leaves an empty file. Report it as a run that is
		// left out, and do not refuse the whole folder.
		run.Findings = append(run.Findings, record.Finding{Kind: record.DamagedTranscript, Evidence: err.Error()})
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	run.Agent, run.AgentVersion = trace.Format, cmp.Or(run.AgentVersion, meta[trace.Format])
	run.ModelUsed = cmp.Or(run.ModelUsed, run.Model)
	if _, timed := run.Metrics[record.Seconds]; timed || !f.hasSideFiles {
		return nil
	}
	return addWallTime(run, t)
}
