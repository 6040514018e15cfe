package replay

import (
	"cmp"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// Options change how recordings are read. The zero value reads them as they were made.
type Options struct {
	// Suite gives the checks, in place of those of the recording.
	Suite    *suites.Suite
	Baseline string // a condition; by default the one whose name says so
	// Skill names the skill under test in a foreign recording.
	Skill     string
	Prices    map[string]record.Price // as in record.Experiment
	Primary   record.Metric
	MinEffect float64
	// Stored takes the figures in a results folder as they were saved. It checks the
	// hashes of the files that hold them, and reads no transcript, suite or skill.
	Stored bool
	// Since makes gates ignore the recordings that were made before it.
	Since time.Time
}

// Load reads the recordings at paths. A path is a results folder, a folder of
// CONDITION-rN.json transcripts, a folder of such folders, one transcript or a
// CSV table. Transcripts that are named so and share a folder are one recording.
//
// A recording that is damaged or stale is no error: see its Problems.
func Load(paths []string, o Options) ([]*Recording, error) {
	if o.Primary != "" {
		if err := measure.CheckEffort(o.Primary); err != nil {
			return nil, err
		}
	}
	sources, err := findSources(paths)
	if err != nil {
		return nil, err
	}
	recordings := make([]*Recording, len(sources))
	for i, s := range sources {
		if recordings[i], err = loadSource(s, o); err != nil {
			return nil, err
		}
	}
	if !o.Stored {
		checkFreshness(recordings, o)
	}
	for _, r := range recordings {
		r.checkTasks()
	}
	return recordings, nil
}

func loadSource(s source, o Options) (*Recording, error) {
	r, err := s.load(o)
	if err != nil {
		return nil, err
	}
	r.applyVerdictOptions(o)
	return r, nil
}

// applyVerdictOptions applies the options that say how the runs are judged.
func (r *Recording) applyVerdictOptions(o Options) {
	design := &r.Experiment.Design
	before := *design
	design.Primary, design.MinEffect = cmp.Or(o.Primary, design.Primary), cmp.Or(o.MinEffect, design.MinEffect)
	if !r.Experiment.Foreign() && (design.Primary != before.Primary || design.MinEffect != before.MinEffect) {
		r.problemf(Note, "", "The verdict's rule was changed after the runs were made (--primary, --min-effect), so its error rate is not assured.")
	}
}

// inParallel calls do for each index below n, on all processors.
func inParallel(n int, do func(i int)) {
	// Parsing makes much garbage and keeps little, so with a small heap the collector
	// would run all the time. This unused block makes the heap look larger, which saves a
	// seventh of the processor time on 2,000 transcripts.
	defer runtime.KeepAlive(make([]byte, min(n<<13, 12<<20)))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error { do(i); return nil })
	}
	_ = group.Wait() // no call fails
}
