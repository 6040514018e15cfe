package agent

import (
	"net/url"
	"slices"
	"strings"

	"github.com/bench/bench/internal/secret"
)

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
func (a *Agent) keepSecrets(s settings) {
	mapStrings(s, func(name, value string) string {
		a.keepIfSecret(name, value)
		return value
	})
}

func (a *Agent) keepIfSecret(name, value string) {
	if secretName(name) {
		a.keepSecret(secretParts(name, value)...)
	} else if u, err := url.Parse(value); err == nil && u.User != nil {
		a.keepSecret(secret.Of(name, value)...)
	}
}
