package cache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/bench/bench/internal/disk"
)

// An entry of the cache is a folder of numbered versions, and a file that names the
// current one. Builds write their own path into what they make, so a version cannot be
// renamed into place. It is filled at its final path, and is valid only once that file
// names it.
const (
	currentFile = "current"
	lockFile    = "lock"
	useSuffix   = ".use"
)

// inUse holds a shared lock on each version that this process was given, until the
// process ends. The lock keeps other processes from pruning that version.
var inUse sync.Map

// Once returns the folder that the cache of the given name holds for key. If
// there is none, or fresh is set, fill makes it from an empty folder. Other
// callers wait meanwhile. A fill that fails or dies leaves nothing that is ever
// returned, and a folder stays as it is for as long as the process lives.
func Once(ctx context.Context, name, key string, fresh bool, fill func(dir string) error) (string, error) {
	entry, err := entryDir(name, key)
	if err != nil {
		return "", err
	}
	if dir, ok := lockCurrent(entry); ok && !fresh {
		return dir, nil
	}
	if err := os.MkdirAll(entry, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(entry, lockFile))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return "", fmt.Errorf("cannot lock the cache at %s: %w", entry, err)
	}
	defer lock.Close()
	if dir, ok := lockCurrent(entry); ok && !fresh {
		return dir, nil
	}
	defer evict(filepath.Dir(entry))
	defer prune(entry)
	return addVersion(entry, fill)
}

// Lookup returns the folder that Once would return without filling one.
func Lookup(name, key string) (dir string, ok bool) {
	entry, err := entryDir(name, key)
	if err != nil {
		return "", false
	}
	return lockCurrent(entry)
}

func entryDir(name, key string) (string, error) {
	dir, err := Dir(name)
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(dir, hex.EncodeToString(sum[:12])), err
}

// current returns the number of the entry's current version, or 0.
func current(entry string) int {
	data, _ := os.ReadFile(filepath.Join(entry, currentFile))
	n, _ := strconv.Atoi(string(data))
	return n
}

// lockCurrent returns the folder of the entry's current version, if it has one, and
// locks it against pruning.
func lockCurrent(entry string) (string, bool) {
	n := current(entry)
	if n == 0 {
		return "", false
	}
	dir := filepath.Join(entry, strconv.Itoa(n))
	lock := flock.New(dir + useSuffix)
	if lock.RLock() != nil {
		return "", false
	}
	_, err := os.Stat(dir)
	if err != nil || current(entry) != n {
		_ = lock.Close()
		return "", false
	}
	_ = os.Chtimes(filepath.Join(entry, currentFile), time.Time{}, time.Now()) // evict takes this as the time of last use
	if _, had := inUse.LoadOrStore(dir, lock); had {
		_ = lock.Close()
	}
	return dir, true
}

func addVersion(entry string, fill func(dir string) error) (string, error) {
	version := strconv.Itoa(current(entry) + 1)
	dir := filepath.Join(entry, version)
	if err := errors.Join(disk.Remove(dir), os.Mkdir(dir, 0o755)); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", err
	}
	if err := disk.WritePrivate(filepath.Join(entry, currentFile), []byte(version)); err != nil {
		return "", err
	}
	if _, ok := lockCurrent(entry); !ok {
		return "", fmt.Errorf("cannot lock %s; set BENCH_CACHE to a folder on a local disk", dir)
	}
	return dir, nil
}
