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

// An entry is a folder of numbered versions, and a file that names the current
// one. A version is filled where it will stay, since builds write their own
// path into what they make, and counts only once that file names it.
const (
	currentFile = "current"
	lockFile    = "lock"
	useSuffix   = ".use"
)

// held keeps this process's claim on each version that it was given.
var held sync.Map

// Once returns the folder that the cache of the given name holds for key. If
// there is none, or fresh is set, fill makes it from an empty folder. Other
// callers wait meanwhile. A fill that fails or dies leaves nothing that is ever
// returned, and a folder stays as it is for as long as the process lives.
func Once(ctx context.Context, name, key string, fresh bool, fill func(dir string) error) (string, error) {
	entry, err := entryDir(name, key)
	if err != nil {
		return "", err
	}
	if dir, ok := claimCurrent(entry); ok && !fresh {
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
	if dir, ok := claimCurrent(entry); ok && !fresh {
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
	return claimCurrent(entry)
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

func claimCurrent(entry string) (string, bool) {
	n := current(entry)
	if n == 0 {
		return "", false
	}
	dir := filepath.Join(entry, strconv.Itoa(n))
	claim := flock.New(dir + useSuffix)
	if claim.RLock() != nil {
		return "", false
	}
	_, err := os.Stat(dir)
	if err != nil || current(entry) != n {
		_ = claim.Close()
		return "", false
	}
	_ = os.Chtimes(filepath.Join(entry, currentFile), time.Time{}, time.Now()) // for evict
	if _, had := held.LoadOrStore(dir, claim); had {
		_ = claim.Close()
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
	if _, ok := claimCurrent(entry); !ok {
		return "", fmt.Errorf("cannot lock %s; set BENCH_CACHE to a folder on a local disk", dir)
	}
	return dir, nil
}
