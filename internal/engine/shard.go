package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bench/bench/record"
)

// chooseShard reads --shard, and returns the shard, or nil, and its results folder.
// The members of a cluster job share one command line, so there each gets a folder
// of its own under --out.
func chooseShard(text, dir string, resume bool) (*record.Shard, string, error) {
	if text == "" {
		return nil, dir, nil
	}
	bad := fmt.Errorf("--shard %q: write I/N with I from 1 to N, or auto/N in a Kubernetes Indexed Job or a Slurm array", text)
	indexText, countText, both := strings.Cut(text, "/")
	if !both {
		indexText, countText = "auto", indexText
	}
	if countText == "auto" {
		countText = os.Getenv("SLURM_ARRAY_TASK_COUNT")
	}
	count, err := strconv.Atoi(countText)
	if err != nil {
		return nil, "", bad
	}
	index, err := strconv.Atoi(indexText)
	if indexText == "auto" || indexText == "" {
		index, err = clusterIndex()
		if dir != "" && !resume {
			dir = filepath.Join(dir, "shard-"+strconv.Itoa(index))
		}
	}
	if err != nil || index < 1 || index > count {
		return nil, "", bad
	}
	return &record.Shard{Index: index, Count: count}, dir, nil
}

// clusterIndex is this process's place in its job, from 1. Kubernetes counts
// from 0, and a Slurm array from wherever the user began it.
func clusterIndex() (int, error) {
	if text := os.Getenv("JOB_COMPLETION_INDEX"); text != "" {
		index, err := strconv.Atoi(text)
		return index + 1, err
	}
	id, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	if err != nil {
		return 0, err
	}
	first, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_MIN"))
	return id - first + 1, err
}
