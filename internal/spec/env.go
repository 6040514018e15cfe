package spec

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/bench/bench/internal/cache"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/record"
)

// DigestEnv fills in e.EnvKey and e.EnvDigests for the granted variables, each
// NAME=value. A value such as "low" could be guessed from any plain hash, so the
// digests are keyed, and the key never leaves the user's cache. Credentials get
// no digest, because they may be replaced.
func DigestEnv(e *record.Experiment, granted []string) error {
	if len(granted) == 0 {
		return nil
	}
	key, err := userKey()
	if err != nil {
		return err
	}
	digest := func(text string) string {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(e.ID + "\x00" + text))
		return hex.EncodeToString(mac.Sum(nil)[:16])
	}
	e.EnvKey, e.EnvDigests = digest(""), map[string]string{}
	for _, entry := range granted {
		name, value, _ := strings.Cut(entry, "=")
		value = secret.WithoutCredentials(name, value)
		if value != secret.Blank {
			e.EnvDigests[name] = digest(name + "=" + value)
		}
	}
	return nil
}

// CompareEnv returns the variables that were added, removed or given another
// value between two headers of one experiment. It also returns those whose values
// cannot be compared, because the digests have different keys or old has none.
func CompareEnv(old, now *record.Experiment) (changed, unknown []string) {
	for _, name := range slices.Sorted(maps.Keys(now.EnvDigests)) {
		switch {
		case !grants(old.Spec, name):
			changed = append(changed, name)
		case old.EnvKey != now.EnvKey || old.EnvDigests[name] == "":
			unknown = append(unknown, name)
		case old.EnvDigests[name] != now.EnvDigests[name]:
			changed = append(changed, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(old.EnvDigests)) {
		if !grants(now.Spec, name) {
			changed = append(changed, name)
		}
	}
	return changed, unknown
}

// userKey returns the random key in the user's cache, and makes it on first use.
func userKey() ([]byte, error) {
	dir, err := cache.Dir("keys")
	if err != nil {
		return nil, err
	}
	// Shards may start together, and must all end up with the same key.
	lock := flock.New(filepath.Join(dir, "env.lock"))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	file := filepath.Join(dir, "env")
	if key, err := os.ReadFile(file); err == nil && len(key) > 0 {
		return key, nil
	}
	key := []byte(rand.Text())
	return key, os.WriteFile(file, key, 0o600)
}
