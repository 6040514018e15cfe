package runner

import (
	"hash/fnv"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/suites"
)

// A job is one run that the plan calls for.
type job struct {
	id        string
	cell      *cell
	task      *suites.Task
	condition *conditions.Condition
	block     int
	repeat    int
	seed      uint64
}

// A sequence yields the plan's blocks. Each depends on the seed and its place
// alone, so shards and resumed experiments agree without talking, and more
// runs only add blocks at the end.
type sequence struct {
	plan *Plan
	// These are the parts of run IDs.
	cells, tasks, conditions []string

	repeat int
	order  []int // of the tasks in that repeat
}

func (p *Plan) sequence() *sequence {
	return &sequence{
		plan:       p,
		cells:      slugs(p.cells, (*cell).String),
		tasks:      slugs(p.suite.Tasks, func(t suites.Task) string { return t.Name }),
		conditions: slugs(p.conditions, func(c conditions.Condition) string { return c.Name }),
	}
}

func (p *Plan) blocksPerCell() int {
	if d := p.cfg.Design; d.Auto {
		return d.MaxBlocks / len(p.cells)
	}
	return p.cfg.Design.Runs * len(p.suite.Tasks)
}

// block returns a cell's nth block: one run of each condition on one task, in
// random order. It is empty if the block falls to another shard.
func (s *sequence) block(c *cell, n int) []job {
	p := s.plan
	if !p.mine(c, n) {
		return nil
	}
	seed, tasks := p.cfg.Design.Seed, len(s.tasks)
	if repeat := (n-1)/tasks + 1; repeat != s.repeat {
		s.repeat, s.order = repeat, rand.New(rand.NewPCG(seed, derive(seed, "tasks "+strconv.Itoa(repeat)))).Perm(tasks)
	}
	task := s.order[(n-1)%tasks]
	name := s.tasks[task]
	if len(s.cells) > 1 {
		name = s.cells[c.index] + "." + name
	}
	repeat := "-r" + strconv.Itoa(s.repeat)
	var jobs []job
	for _, i := range rand.New(rand.NewPCG(seed, derive(seed, name+repeat))).Perm(len(s.conditions)) {
		id := name + "." + s.conditions[i] + repeat
		jobs = append(jobs, job{id, c, &p.suite.Tasks[task], &p.conditions[i], n, s.repeat, derive(seed, id)})
	}
	return jobs
}

// derive returns a seed of its own for each purpose.
func derive(seed uint64, purpose string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(purpose))
	return rand.NewPCG(seed, h.Sum64()).Uint64()
}

// slugs names the items so that no two share a folder, on any file system.
func slugs[T any](items []T, name func(T) string) []string {
	taken := map[string]bool{}
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = unique(slug(name(item)), taken)
	}
	return names
}

// slug holds no dot, which is what joins the parts of an ID.
func slug(name string) string {
	// Upper case first, as some file systems take σ and ς for one letter.
	words := strings.FieldsFunc(strings.ToLower(strings.ToUpper(name)), func(r rune) bool { return r == '.' || r == '-' })
	safe := filetree.SafeName(strings.Join(words, " "))
	return filetree.SafeName(safe[:min(len(safe), 48)], "x")
}

// unique returns name, with a number if it is taken, and takes it.
func unique(name string, taken map[string]bool) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = name + "-" + strconv.Itoa(n)
	}
	taken[free] = true
	return free
}
