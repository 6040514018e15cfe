package cache

import (
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/bench/bench/internal/disk"
)

// keepFor is how long an entry stays after its last use.
const keepFor = 30 * 24 * time.Hour

// evict empties the entries in dir that were not used for keepFor, and those that were
// left half made by a process that died.
func evict(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		entry := filepath.Join(dir, e.Name())
		usedLately := func() bool {
			info, err := os.Stat(filepath.Join(entry, currentFile))
			return err == nil && time.Since(info.ModTime()) < keepFor
		}
		if !e.IsDir() || usedLately() {
			continue
		}
		lock := flock.New(filepath.Join(entry, lockFile), flock.SetFlag(os.O_RDONLY))
		if ok, _ := lock.TryLock(); ok && !usedLately() {
			_ = os.Remove(filepath.Join(entry, currentFile))
			prune(entry)
		}
		_ = lock.Close()
	}
}

// prune removes the versions that are neither current nor in use. What it
// cannot remove costs only space, and the next fill tries again.
func prune(entry string) {
	versions, _ := os.ReadDir(entry)
	keep := strconv.Itoa(current(entry))
	for _, v := range versions {
		if !v.IsDir() || v.Name() == keep {
			continue
		}
		dir := filepath.Join(entry, v.Name())
		lock := flock.New(dir + useSuffix)
		if ok, _ := lock.TryLock(); ok {
			_ = disk.Remove(dir)
			_ = lock.Close()
		}
	}
}
