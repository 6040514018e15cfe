package schedule

import (
	"hash/fnv"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/record"
)

// A Job is one run that the experiment calls for.
type Job struct {
	ID string
	// Agent, Task and Condition are indexes into the experiment's lists. Each
	// entry of its Agents is one agent with one model.
	Agent, Task, Condition int
	Block, Repeat          int // from 1
	Seed                   uint64
}

// BlocksPerAgent returns how many blocks each agent runs, over all shards. Under
// --runs auto it is the most that one may run.
func BlocksPerAgent(e *record.Experiment) int {
	if e.Design.Auto {
		return e.Design.MaxBlocks / len(e.Agents)
	}
	return e.Design.Runs * len(e.Tasks)
}

// inShard reports whether an agent's nth block falls to this shard.
func inShard(shard *record.Shard, agent, n int) bool {
	return shard == nil || (n-1+agent)%shard.Count+1 == shard.Index
}

// plannedRuns counts the runs that fall to this shard.
func plannedRuns(e *record.Experiment) (runs int) {
	for agent := range e.Agents {
		for n := range BlocksPerAgent(e) {
			if inShard(e.Shard, agent, n+1) {
				runs += len(e.Conditions)
			}
		}
	}
	return runs
}

// blocks lists the jobs of each block. A block depends only on the seed and its
// number. So shards and resumed experiments agree on it without coordination, and
// asking for more runs only adds blocks at the end.
type blocks struct {
	seed  uint64
	shard *record.Shard
	// These are the names as they appear in the IDs of runs.
	agents, tasks, conditions []string

	// taskOrder is the order of the tasks in the repeat that was last asked for.
	repeat    int
	taskOrder []int
}

func newBlocks(e *record.Experiment) *blocks {
	return &blocks{
		seed:       e.Design.Seed,
		shard:      e.Shard,
		agents:     uniqueSlugs(e.Agents, describeAgent),
		tasks:      uniqueSlugs(e.Tasks, func(t record.Task) string { return t.Name }),
		conditions: uniqueSlugs(e.Conditions, func(c record.Condition) string { return c.Name }),
	}
}

// jobs returns an agent's nth block: one run of each condition on one task, in
// random order. It returns nil if the block falls to another shard.
func (b *blocks) jobs(agent, n int) []Job {
	if !inShard(b.shard, agent, n) {
		return nil
	}
	repeat := (n-1)/len(b.tasks) + 1
	if repeat != b.repeat {
		b.repeat, b.taskOrder = repeat, b.shuffle(len(b.tasks), "tasks "+strconv.Itoa(repeat))
	}
	task := b.taskOrder[(n-1)%len(b.tasks)]
	prefix, suffix := b.tasks[task], "-r"+strconv.Itoa(repeat)
	if len(b.agents) > 1 {
		prefix = b.agents[agent] + "." + prefix
	}
	var jobs []Job
	for _, condition := range b.shuffle(len(b.conditions), prefix+suffix) {
		id := prefix + "." + b.conditions[condition] + suffix
		jobs = append(jobs, Job{ID: id, Agent: agent, Task: task, Condition: condition, Block: n, Repeat: repeat, Seed: b.seedFor(id)})
	}
	return jobs
}

// shuffle returns the numbers below n in an order that is fixed for each purpose.
func (b *blocks) shuffle(n int, purpose string) []int {
	return rand.New(rand.NewPCG(b.seed, b.seedFor(purpose))).Perm(n)
}

// seedFor derives an independent seed for each purpose from the experiment's.
func (b *blocks) seedFor(purpose string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(purpose))
	return rand.NewPCG(b.seed, h.Sum64()).Uint64()
}

// uniqueSlugs returns the slug of each item's name, numbering those that repeat.
func uniqueSlugs[T any](items []T, name func(T) string) []string {
	taken := map[string]bool{}
	slugs := make([]string, len(items))
	for i, item := range items {
		base := Slug(name(item))
		slugs[i] = base
		for n := 2; taken[slugs[i]]; n++ {
			slugs[i] = base + "-" + strconv.Itoa(n)
		}
		taken[slugs[i]] = true
	}
	return slugs
}

// Slug shortens a name to one that is safe as a folder's on any file system. It
// holds no dot, because dots join the parts of a run's ID.
func Slug(name string) string {
	// Some file systems take σ and ς for the same letter. Going through upper case
	// makes them the same here too.
	words := strings.FieldsFunc(strings.ToLower(strings.ToUpper(name)), func(r rune) bool { return r == '.' || r == '-' })
	safe := filetree.SafeName(strings.Join(words, " "))
	return filetree.SafeName(safe[:min(len(safe), 48)], "x")
}
