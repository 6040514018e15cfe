// Package cache keeps folders that are costly to make, such as clones and builds.
// Processes share them through file locks, which the kernel releases if a process is
// killed, so the cache never needs repair.
package cache

import (
	"os"
	"path/filepath"

	"github.com/bench/bench/internal/fault"
)

// Dir returns the cache's folder of the given name, and makes it if need be.
// The cache is $BENCH_CACHE, or "bench" in the user's cache folder.
func Dir(name string) (string, error) {
	root := os.Getenv("BENCH_CACHE")
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fault.Environment("no folder for the cache (%w); set BENCH_CACHE", err)
		}
		root = filepath.Join(user, "bench")
	}
	dir, err := filepath.Abs(filepath.Join(root, name))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fault.Environment("no folder for the cache (%w); set BENCH_CACHE to one that you can write", err)
	}
	return dir, nil
}
