package cli

import (
	"net/url"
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

// secretName reports whether a variable or setting of this name holds a secret.
func secretName(name string) bool {
	name = strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name))
	if strings.Contains(name, "envhttpheaders") || strings.HasSuffix(name, "envkey") {
		return false // these name variables
	}
	ends := func(word string) bool { return strings.HasSuffix(name, word) }
	return strings.Contains(name, "headers") || slices.ContainsFunc([]string{
		"key", "keyid", "token", "secret", "password", "passphrase", "bearertokenbedrock", ".access", ".refresh",
	}, ends)
}

// secretParts returns what to blank of a secret value. Headers have lines such
// as "Name: Bearer KEY", of which the key may show on its own.
func secretParts(name, value string) []string {
	if !strings.Contains(strings.ToLower(name), "headers") {
		return []string{value}
	}
	// A header with no digit, such as a title or a content type, is no key.
	return slices.DeleteFunc(strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" ,:\n", r) }),
		func(word string) bool { return !strings.ContainsAny(word, "0123456789") })
}

// keepSecrets adds the secrets among some settings to the agent's.
func (a *Account) keepSecrets(s Settings) {
	MapStrings(s, func(name, value string) string {
		a.KeepIfSecret(name, value)
		return value
	})
}

func (a *Account) KeepIfSecret(name, value string) {
	if secretName(name) {
		a.KeepSecret(secretParts(name, value)...)
	} else if u, err := url.Parse(value); err == nil && u.User != nil {
		a.KeepSecret(secret.Of(name, value)...)
	}
}
