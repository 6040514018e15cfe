package replay

import (
	"fmt"
	"path"
	"slices"

	"github.com/bench/bench/record"
)

// objection says why g, which holds for rec alone, does not hold for the
// version that rec is of; "" if it does. Otherwise an author could pick, from
// several recordings, the luckiest or the one that leaves out what fails.
func (g Gate) objection(rec *Recording) string {
	if rec.catalog == nil {
		return ""
	}
	for _, old := range rec.catalog.relatives(rec.entry) {
		if s := rec.catalog.successionOf(old); s.gap != "" && slices.Contains(s.successors, rec.entry) {
			return fmt.Sprintf("the present version lacks %s, which %s had; record that too, or remove the old recording", s.gap, old.dir)
		}
	}
	omitted := slices.Clone(rec.Experiment.OmittedTasks)
	for _, peer := range rec.catalog.peers(rec.entry) {
		if err := rec.catalog.analyze(peer); err != nil {
			return fmt.Sprintf("%s is of the same version and cannot be read (%v); restore or remove it", peer.dir, err)
		}
		if result := g.alone(peer.recording, peer.result); !result.Held {
			return fmt.Sprintf("%s is of the same version and fails the rule (%s); settle that one with --resume, or improve the guidance", peer.dir, result.Text)
		}
		omitted = slices.DeleteFunc(omitted, func(task string) bool { return hasTask(peer.header, task) })
	}
	if len(omitted) > 0 {
		return fmt.Sprintf("--only left out %s, and a gate is for the whole suite; record the rest beside it, or take it out of the suite", shortList(omitted, ", "))
	}
	return ""
}

// relatives returns the other recordings that a gate on e takes into account. Shards count
// only once they are merged.
func (c *catalog) relatives(e *entry) []*entry {
	return slices.DeleteFunc(c.others(e), func(other *entry) bool {
		h := other.header
		return h.Shard != nil || len(h.MissingShards) > 0 || h.Created.Before(c.options.Since)
	})
}

// peers returns the recordings whose gates must hold too for that of e to hold.
func (c *catalog) peers(e *entry) []*entry {
	return slices.DeleteFunc(c.relatives(e), func(other *entry) bool {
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

// bearsOn reports whether a failure of peer counts against e. That is so if peer has all the
// agents and conditions of e, and either has something more or planned at least as many runs.
// A smaller recording is taken for a pilot, and is ignored.
func bearsOn(peer, e *record.Experiment) bool {
	sameAgent := func(a, b record.Agent) bool { return a.Name == b.Name && a.Model == b.Model && a.Command == b.Command }
	switch {
	case !includes(peer.Agents, e.Agents, sameAgent) || !includes(peer.Conditions, e.Conditions, sameGuidance):
		return false
	case slices.ContainsFunc(e.OmittedTasks, func(task string) bool { return hasTask(peer, task) }):
		return true
	case len(peer.Tasks) < len(e.Tasks):
		return false
	case len(peer.Agents) > len(e.Agents) || len(peer.Conditions) > len(e.Conditions) || peer.Design.Auto:
		return true
	case e.Design.Auto:
		return len(peer.Saved) >= len(e.Saved)
	}
	return peer.Design.Runs >= e.Design.Runs
}

// includes reports whether whole has a match for each of part.
func includes[T any](whole, part []T, same func(a, b T) bool) bool {
	return !slices.ContainsFunc(part, func(a T) bool { return !slices.ContainsFunc(whole, func(b T) bool { return same(a, b) }) })
}
