package replay

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/record"
)

// mergeHeaders returns the header of the whole experiment, for the folder out.
func mergeHeaders(shards []*ownReader, out string) (*record.Experiment, error) {
	size := func(r *ownReader) int { return r.Experiment.Design.Runs + r.Experiment.Design.MaxBlocks }
	largest := slices.MaxFunc(shards, func(a, b *ownReader) int { return size(a) - size(b) })
	missing, err := missingShards(shards)
	if err != nil {
		return nil, err
	}
	e := largest.Experiment
	for _, shard := range shards {
		other := shard.Experiment
		// Each block is made within one shard, so its runs are still comparable.
		changed, _ := spec.CompareEnv(e, other)
		for _, name := range changed {
			other.Notes = append(other.Notes, "The shards were run with different values of --env "+name+".")
		}
		if other.Created.After(e.Created) {
			e.Created = other.Created
		}
		e.Design.Looks, e.Design.Stops = union(e.Design.Looks, other.Design.Looks), union(e.Design.Stops, other.Design.Stops)
		for _, note := range other.Notes {
			if !slices.Contains(e.Notes, note) {
				e.Notes = append(e.Notes, note)
			}
		}
	}
	e.Shard, e.MissingShards, e.Saved = nil, missing, nil
	return e, rebase(e, largest.Dir, out)
}

func union(a, b []int) []int {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

// missingShards returns the numbers of the shards that none of the folders has. A
// folder may itself be the result of a merge. A shard that finished no run, as after a
// bad login, counts as missing.
func missingShards(shards []*ownReader) ([]int, error) {
	var missing []int
	var split *ownReader
	for i, r := range shards {
		lacks := r.Experiment.MissingShards
		if s := r.Experiment.Shard; s != nil {
			split = cmp.Or(split, r)
			if split.Experiment.Shard.Count != s.Count {
				return nil, fmt.Errorf("%s is one of %d shards and %s one of %d; merge the shards of one split",
					split.Dir, split.Experiment.Shard.Count, r.Dir, s.Count)
			}
			for n := range min(s.Count, maxShards) {
				if n+1 != s.Index || len(r.finished()) == 0 {
					lacks = append(lacks, n+1)
				}
			}
		}
		if i == 0 {
			missing = lacks
		}
		missing = slices.DeleteFunc(slices.Clone(missing), func(n int) bool {
			_, lacking := slices.BinarySearch(lacks, n)
			return !lacking
		})
	}
	return missing, nil
}

// maxShards is above the largest array that Slurm or Kubernetes allow by default.
const maxShards = 1 << 17

// rebase makes the header's relative paths lead from out to where they led from dir.
func rebase(e *record.Experiment, dir, out string) error {
	var paths []*string
	if e.Suite.Local {
		paths = append(paths, &e.Suite.Source)
	}
	for _, c := range e.Conditions {
		for i := range c.Guidance {
			if c.Guidance[i].Local {
				paths = append(paths, &c.Guidance[i].Source)
			}
		}
	}
	locate := locator(dir, e.From, paths)
	if e.Target != nil && strings.HasPrefix(e.Target.Repo, ".") {
		paths = append(paths, &e.Target.Repo)
	}
	if e.From != "" {
		paths = append(paths, &e.From)
	}
	out, err := filepath.Abs(out)
	if err != nil {
		return err
	}
	move := func(path string) string {
		abs, _ := filepath.Abs(locate(path)) // it has just worked for out
		if rel, err := filepath.Rel(out, abs); err == nil {
			abs = rel
		}
		return filepath.ToSlash(abs)
	}
	for _, path := range paths {
		*path = move(*path)
	}
	e.Spec = spec.MapPaths(e.Spec, move)
	return nil
}

// locator returns a function that resolves the relative paths in the header in dir.
// They normally lead from dir. A shard that was copied from another machine may lie at
// another depth, so if its inputs are not found that way, they are looked for from the
// current folder. from is the folder that the shard was run in.
func locator(dir, from string, inputs []*string) func(string) string {
	fromShard := func(path string) string { return localPath(dir, path) }
	fromCurrent := func(path string) string {
		if rel, err := filepath.Rel(filepath.FromSlash(from), filepath.FromSlash(path)); err == nil {
			return rel
		}
		return fromShard(path)
	}
	finds := func(locate func(string) string) bool {
		return !slices.ContainsFunc(inputs, func(path *string) bool { return !disk.Exists(locate(*path)) })
	}
	if !finds(fromShard) && finds(fromCurrent) {
		return fromCurrent
	}
	return fromShard
}

// headerDifference names something in which two experiments differ.
func headerDifference(a, b *record.Experiment) string {
	guidance := func(e *record.Experiment) (hashes []string) {
		for _, in := range inputsOf(e)[1:] {
			hashes = append(hashes, in.Hash)
		}
		return hashes
	}
	switch {
	case a.Suite.Hash != b.Suite.Hash || len(a.Tasks) != len(b.Tasks):
		return "their suites differ"
	case !slices.Equal(guidance(a), guidance(b)):
		return "their guidance differs"
	case !reflect.DeepEqual(a.Agents, b.Agents):
		return "their agents or models differ"
	case a.Judge != b.Judge:
		return "their judges differ"
	case a.Design.Seed != b.Design.Seed:
		return "their seeds differ"
	}
	return "their settings or targets differ"
}
