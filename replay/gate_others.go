package replay

import (
	"fmt"
	"path"
	"slices"

	"github.com/bench/bench/record"
)

// refusalByOthers says why another recording keeps the rule from holding for rec, which meets
// it by itself; "" if none does. Otherwise an author could record one version several times,
// and keep the luckiest or the one that leaves out what fails.
func (g Gate) refusalByOthers(rec *Recording) string {
	if rec.catalog == nil {
		return ""
	}
	for _, old := range rec.catalog.countedOthers(rec.entry) {
		if s := rec.catalog.successionOf(old); s.gap != "" && slices.Contains(s.successors, rec.entry) {
			return fmt.Sprintf("the present version lacks %s, which %s had; record that too, or remove the old recording", s.gap, old.dir)
		}
	}
	omitted := slices.Clone(rec.Experiment.OmittedTasks)
	for _, other := range rec.catalog.sameVersionOthers(rec.entry) {
		if err := rec.catalog.analyze(other); err != nil {
			return fmt.Sprintf("%s is of the same version and cannot be read (%v); restore or remove it", other.dir, err)
		}
		if result := g.alone(other.recording, other.result); !result.Held {
			return fmt.Sprintf("%s is of the same version and fails the rule (%s); settle that one with --resume, or improve the guidance", other.dir, result.Text)
		}
		omitted = slices.DeleteFunc(omitted, func(task string) bool { return hasTask(other.header, task) })
	}
	if len(omitted) > 0 {
		return fmt.Sprintf("--only left out %s, and a gate is for the whole suite; record the rest beside it, or take it out of the suite", shortList(omitted, ", "))
	}
	return ""
}

// countedOthers returns the other recordings that a gate on e takes into account. Shards count
// only once they are merged.
func (c *catalog) countedOthers(e *entry) []*entry {
	return slices.DeleteFunc(c.others(e), func(other *entry) bool {
		h := other.header
		return h.Shard != nil || len(h.MissingShards) > 0 || h.Created.Before(c.options.Since)
	})
}

// sameVersionOthers returns the recordings whose gates must hold too for that of e to hold.
func (c *catalog) sameVersionOthers(e *entry) []*entry {
	return slices.DeleteFunc(c.countedOthers(e), func(other *entry) bool {
		return !sameVersion(e.header, other.header) || !bearsOn(other.header, e.header)
	})
}

// sameVersion reports whether two experiments have the same suite, target and baseline.
// It ignores the target's commit, which in a skill's own repository moves with each
// recording that is committed.
func sameVersion(a, b *record.Experiment) bool {
	target := func(e *record.Experiment) string {
		if e.Target == nil {
			return ""
		}
		return path.Base(e.Target.Repo)
	}
	return a.Kind == b.Kind && a.Suite.Name == b.Suite.Name && a.Suite.Hash == b.Suite.Hash && target(a) == target(b) &&
		sameGuidance(a.Conditions[0], b.Conditions[0])
}

func sameGuidance(a, b record.Condition) bool {
	return slices.EqualFunc(a.Guidance, b.Guidance, func(g, h record.Guidance) bool { return g.Hash == h.Hash && g.InPrompt == h.InPrompt })
}

// bearsOn reports whether a failure of other counts against e. That is so if other has all the
// agents and conditions of e, and either has something more or planned at least as many runs.
// A smaller recording is taken for a pilot, and is ignored.
func bearsOn(other, e *record.Experiment) bool {
	sameAgent := func(a, b record.Agent) bool { return a.Name == b.Name && a.Model == b.Model && a.Command == b.Command }
	switch {
	case !includes(other.Agents, e.Agents, sameAgent) || !includes(other.Conditions, e.Conditions, sameGuidance):
		return false
	case slices.ContainsFunc(e.OmittedTasks, func(task string) bool { return hasTask(other, task) }):
		return true
	case len(other.Tasks) < len(e.Tasks):
		return false
	case len(other.Agents) > len(e.Agents) || len(other.Conditions) > len(e.Conditions) || other.Design.Auto:
		return true
	case e.Design.Auto:
		return len(other.Saved) >= len(e.Saved)
	}
	return other.Design.Runs >= e.Design.Runs
}

// includes reports whether whole has a match for each of part.
func includes[T any](whole, part []T, same func(a, b T) bool) bool {
	return !slices.ContainsFunc(part, func(a T) bool { return !slices.ContainsFunc(whole, func(b T) bool { return same(a, b) }) })
}
