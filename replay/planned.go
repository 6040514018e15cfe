package replay

import (
	"slices"
	"strconv"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/record"
)

// checkPlan says so if the recording is less than the experiment that was planned.
func (r *Recording) checkPlan() {
	e := r.Experiment
	finished, planned := len(r.finished()), plannedRuns(e)
	switch {
	case r.has(Damaged), e.Concluded:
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
		// A run that failed in every attempt was not cut short. It is an outcome, which the analysis weighs.
		r.Unfinished = len(r.Runs) < planned || slices.ContainsFunc(r.Runs, wasRefused)
		r.problemf(Partial, "", "The experiment has %d of its %d planned runs. Continue it with --resume.", finished, planned)
	}
}

// wasRefused reports whether the run was left out for a reason that stops an experiment.
func wasRefused(run *record.Run) bool {
	return !run.Counts() && slices.Contains([]record.Cause{record.CauseQuota, record.CauseRateLimit, record.CauseLogin, record.CauseSetup}, run.Cause)
}

// checkTasks says so if the experiment was planned for a part of its suite.
func (r *Recording) checkTasks() {
	if e := r.Experiment; len(e.OmittedTasks) > 0 {
		r.problemf(Partial, "", "The result is for %s of the suite, and says nothing of what --only left out: %s.",
			prose.Count(len(e.Tasks), "task"), shortList(e.OmittedTasks, ", "))
	}
}

// finished leaves out the failed attempts that stand for runs.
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
