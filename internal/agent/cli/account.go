package cli

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bench/bench/internal/secret"
)

// An Account is what all runs of one agent share: the secrets that they have
// come upon, and the right to refresh the user's login. It is safe for concurrent use.
type Account struct {
	// refreshing is held by a run that is about to refresh the login.
	refreshing sync.Mutex
	// idleLogin is set once a run has left an expired login as it was. The program
	// then does not use that login, and later runs need not wait for a refresh.
	idleLogin atomic.Bool

	mu      sync.Mutex
	secrets []string
}

// Secrets returns every key and login token that has been noted so far.
func (a *Account) Secrets() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.secrets)
}

// KeepSecret adds to Secrets.
func (a *Account) KeepSecret(values ...string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, v := range values {
		if v != "" && !slices.Contains(a.secrets, v) {
			a.secrets = append(a.secrets, v)
		}
	}
}

// keepSecrets adds the secrets among some settings to the agent's.
func (a *Account) keepSecrets(s Settings) {
	MapStrings(s, func(name, value string) string {
		// The values of these settings of Codex's are the names of variables, and not keys.
		if !strings.HasSuffix(name, ".env_key") && !strings.Contains(name, ".env_http_headers.") {
			a.KeepIfSecret(name, value)
		}
		return value
	})
}

// KeepIfSecret adds to Secrets whatever is secret in a variable or setting.
func (a *Account) KeepIfSecret(name, value string) { a.KeepSecret(secret.InSetting(name, value)...) }
