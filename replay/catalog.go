package replay

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// A catalog holds the recordings that may supersede each other, or be needed by a
// gate: those that were loaded, and their neighbours in the same parent folders.
type catalog struct {
	options Options
	inputs  *inputFinder
	entries map[string]*entry // by real path
	unread  []string          // the parent folders that are yet to be listed
}

// An entry is one recording in a catalog. All but its header is read when it is first needed.
type entry struct {
	dir        string
	header     *record.Experiment
	inputs     []locatedInput
	succession *succession
	recording  *Recording
	result     *analyze.Result
}

func newCatalog(o Options) *catalog {
	return &catalog{options: o, inputs: newInputFinder(), entries: map[string]*entry{}}
}

func (c *catalog) add(dir string, header *record.Experiment) *entry {
	e := &entry{dir: filepath.Clean(dir), header: header}
	c.entries[disk.Real(dir)] = e
	c.inferOmitted(e)
	return e
}

// others returns the other recordings that have runs, newest first. Those whose header
// cannot be read are skipped.
func (c *catalog) others(of *entry) []*entry {
	for _, parent := range c.unread {
		c.list(parent)
	}
	c.unread = nil
	others := slices.DeleteFunc(slices.Collect(maps.Values(c.entries)), func(e *entry) bool { return e == of || len(e.header.Saved) == 0 })
	slices.SortFunc(others, func(a, b *entry) int {
		return cmp.Or(b.header.Created.Compare(a.header.Created), cmp.Compare(b.dir, a.dir))
	})
	return others
}

func (c *catalog) list(parent string) {
	children, _ := os.ReadDir(parent)
	for _, child := range children {
		dir := filepath.Join(parent, child.Name())
		if !child.IsDir() || c.entries[disk.Real(dir)] != nil {
			continue
		}
		r, err := openOwn(dir)
		if err != nil {
			continue
		}
		r.close()
		if len(r.Problems) == 0 {
			c.add(dir, r.Experiment)
		}
	}
}

func (c *catalog) inputsOf(e *entry) []locatedInput {
	if e.inputs == nil {
		e.inputs = c.inputs.locate(e.dir, e.header)
	}
	return e.inputs
}

func (c *catalog) isCurrent(e *entry) bool {
	return !slices.ContainsFunc(c.inputsOf(e), func(in locatedInput) bool { return !in.isCurrent() })
}

// analyze fills in the entry's recording and result.
func (c *catalog) analyze(e *entry) error {
	if e.recording == nil {
		r, err := loadSource(ownFolder(e.dir), c.options)
		if err != nil {
			return err
		}
		e.recording = r
	}
	if e.result == nil {
		e.result = analyze.Analyze(e.recording.Experiment, e.recording.Runs)
	}
	return nil
}

// inferOmitted fills in OmittedTasks for a recording that has --only and does not
// list them, as in format 1. An improvement leaves tasks out by design.
func (c *catalog) inferOmitted(e *entry) {
	h := e.header
	if len(h.Spec.Only) == 0 || len(h.OmittedTasks) > 0 || h.Spec.Command == spec.Improve {
		return
	}
	source := c.inputsOf(e)[0].path
	if !h.Suite.Local && slices.Contains(suites.Builtin(), h.Suite.Source) {
		source = h.Suite.Source
	}
	suite, err := suites.Load(source)
	if err != nil {
		h.OmittedTasks = []string{"tasks whose names are not known"}
		return
	}
	for _, task := range suite.Tasks {
		if !hasTask(h, task.Name) {
			h.OmittedTasks = append(h.OmittedTasks, task.Name)
		}
	}
}

func hasTask(e *record.Experiment, name string) bool {
	return slices.ContainsFunc(e.Tasks, func(t record.Task) bool { return t.Name == name })
}
