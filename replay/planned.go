package replay

import (
	"slices"
	"strconv"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/record"
)

// checkPlan adds a problem if the recording has fewer runs than were planned.
func (r *Recording) checkPlan() {
	e := r.Experiment
	finished, planned := len(r.finished()), plannedRuns(e)
	switch {
	case r.Has(Damaged), e.Concluded:
	case e.Shard != nil:
		r.problemf(Partial, "", "This is shard %d of %d, with %d runs. Join the shards with `bench merge` before you trust a verdict.",
			e.Shard.Index, e.Shard.Count, finished)
	case len(e.MissingShards) > 0:
		r.problemf(Partial, "", "The experiment has %d of its %d planned runs. Missing shards: %s.", finished, planned, numbers(e.MissingShards))
	case e.Design.Auto:
		if slices.ContainsFunc(e.Agents, func(a record.Agent) bool { return !analyze.Settled(e, r.Runs, a) }) {
			r.Unfinished = true
			r.problemf(Partial, "", "The experiment stopped after %d runs, before its answer was settled. Continue it with --resume.", finished)
		}
	case finished < planned:
		// If every planned run was tried, and some only failed in every attempt, the
		// experiment did finish. The analysis accounts for those runs.
		r.Unfinished = len(r.Runs) < planned || slices.ContainsFunc(r.Runs, failedFatally)
		r.problemf(Partial, "", "The experiment has %d of its %d planned runs. Continue it with --resume.", finished, planned)
	}
}

// failedFatally reports whether the run failed for a reason that stops the whole
// experiment, such as a spent quota.
func failedFatally(run *record.Run) bool {
	return !run.Counts() && slices.Contains([]record.Cause{record.CauseQuota, record.CauseRateLimit, record.CauseLogin, record.CauseSetup}, run.Cause)
}

// checkTasks adds a problem if the experiment ran only some of its suite's tasks.
func (r *Recording) checkTasks() {
	if e := r.Experiment; len(e.OmittedTasks) > 0 {
		r.problemf(Partial, "", "The result is for %s of the suite, and says nothing of what --only left out: %s.",
			prose.Count(len(e.Tasks), "task"), shortList(e.OmittedTasks, ", "))
	}
}

// finished returns Runs without the failed attempts that take the place of runs.
func (r *Recording) finished() []*record.Run {
	return slices.DeleteFunc(slices.Clone(r.Runs), func(run *record.Run) bool { return r.attemptDirs[run] != "" })
}

func plannedRuns(e *record.Experiment) int {
	return e.Design.Runs * len(e.Tasks) * len(e.Conditions) * len(e.Agents)
}

func numbers(list []int) string {
	texts := make([]string, len(list))
	for i, n := range list {
		texts[i] = strconv.Itoa(n)
	}
	return shortList(texts, ", ")
}
