package schedule

import (
	"slices"
	"testing"

	"github.com/bench/bench/record"
)

func TestShardsShareOutTheSameBlocks(t *testing.T) {
	e := newConfig(4, 1).Experiment
	e.Agents = append(e.Agents, record.Agent{Name: "fake", Model: "v1.5"})
	e.Tasks = []record.Task{{Name: "a"}, {Name: "b"}, {Name: "c"}}
	whole := newBlocks(e)
	var shards []*blocks
	planned := 0
	for index := 1; index <= 5; index++ {
		e.Shard = &record.Shard{Index: index, Count: 5}
		shards, planned = append(shards, newBlocks(e)), planned+plannedRuns(e)
	}
	same(t, "planned runs", planned, 2*3*4*2)
	for agent := range e.Agents {
		for n := range BlocksPerAgent(e) {
			var jobs []Job
			for _, shard := range shards {
				jobs = append(jobs, shard.jobs(agent, n+1)...)
			}
			same(t, "jobs", jobs, whole.jobs(agent, n+1))
		}
	}
}

func TestEachRepeatHasEveryTaskInEveryCondition(t *testing.T) {
	e := newConfig(2, 1).Experiment
	e.Tasks = []record.Task{{Name: "a.b"}, {Name: "A-B"}}
	var ids []string
	for _, job := range slices.Concat(newBlocks(e).jobs(0, 3), newBlocks(e).jobs(0, 4)) {
		ids = append(ids, job.ID)
	}
	slices.Sort(ids)
	same(t, "IDs", ids, []string{"a-b-2.guided-r2", "a-b-2.plain-r2", "a-b.guided-r2", "a-b.plain-r2"})
}
