// Package history looks across experiments: it picks and lists them, and pools
// their runs into cohorts.
package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// A Filter picks experiments. Its zero value picks all.
type Filter struct {
	Latest int
	Since  time.Time
	Label  string
}

// Apply returns the recordings that f picks, newest first. Those with no date come last, and a
// filter by date drops them.
func (f Filter) Apply(recs []*replay.Recording) []*replay.Recording {
	recs = slices.DeleteFunc(slices.Clone(recs), func(rec *replay.Recording) bool {
		e := rec.Experiment
		return e.Created.Before(f.Since) || f.Label != "" && e.Label != f.Label
	})
	slices.SortStableFunc(recs, func(a, b *replay.Recording) int {
		return cmp.Or(b.Experiment.Created.Compare(a.Experiment.Created), cmp.Compare(b.Dir, a.Dir))
	})
	if f.Latest > 0 && len(recs) > f.Latest {
		return recs[:f.Latest]
	}
	return recs
}

// UnderTest returns the guidance of a condition. For one that has none, it is
// the guidance that the condition was set against.
func UnderTest(e *record.Experiment, condition string) []record.Guidance {
	var all []record.Guidance
	for _, c := range e.Conditions {
		if c.Name == condition && len(c.Guidance) > 0 {
			return c.Guidance
		}
		if c.Name != record.Placebo {
			all = append(all, c.Guidance...)
		}
	}
	return all
}

// Version names guidance by the start of its hash, as in "pdf@3fa2c01".
func Version(guidance []record.Guidance) string {
	var versions []string
	for _, g := range guidance {
		_, digest, _ := strings.Cut(g.Hash, ":")
		versions = append(versions, strings.TrimSuffix(g.Name+"@"+digest[:min(len(digest), 7)], "@"))
	}
	return strings.Join(slices.Compact(versions), " ")
}
