package secret

import (
	"net/url"
	"slices"
	"strings"
)

// secretWords is the one list of the words that mark a variable, an option or a setting as a secret.
var secretWords = []string{
	"KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS", "AUTHORIZATION", "COOKIE",
	"KEY_ID", "KEYID", "TOKEN_BEDROCK", // as AWS names them
}

// shortSecretWords do so too, but only as a whole word, since they end many others.
const shortSecretWords = "PASS PWD PW PIN AUTH BEARER BASIC SIG SIGNATURE"

// namesSecret reports whether a name ends in a word for a secret, as API_KEY does
// and MAX_TOKENS does not. It is for stored transcripts, which checks read again,
// so that blanking a setting by mistake could change a result.
func namesSecret(name string) bool {
	name = strings.ToUpper(name)
	return slices.ContainsFunc(secretWords, func(word string) bool { return strings.HasSuffix(name, word) }) ||
		endsInWord(name, shortSecretWords)
}

// mayNameSecret reports whether a name has a word for a secret anywhere in it. It is for
// where blanking too much does little harm.
func mayNameSecret(name string) bool {
	name = strings.ToUpper(name)
	return containsAny(name, secretWords...) || strings.Contains(name, "PASS") || namesHeaders(name)
}

func namesHeaders(name string) bool { return strings.Contains(strings.ToUpper(name), "HEADERS") }

// keysInHeaders returns the words that may be keys in text such as "Name: Bearer KEY",
// since a key may later show without its header. A word with no digit, such as a
// header's name or a content type, is taken for no key.
func keysInHeaders(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,:\n", r) })
	return slices.DeleteFunc(words, func(word string) bool { return !strings.ContainsAny(word, "0123456789") })
}

// InSetting returns what to blank of a variable or setting that bench gives to an
// agent's CLI. A setting's name is its dotted path. Most are no secrets, so unlike
// Granted it goes by the name, and by a login in an address.
func InSetting(name, value string) []string {
	holdsPath := strings.HasPrefix(value, "/") && (name == "PWD" || strings.HasSuffix(name, "_CREDENTIALS"))
	isOAuthToken := strings.HasSuffix(name, ".access") || strings.HasSuffix(name, ".refresh")
	switch {
	case namesHeaders(name):
		return keysInHeaders(value)
	case namesSecret(name) && !holdsPath, isOAuthToken:
		return []string{value}
	}
	if u, err := url.Parse(value); err == nil && u.User != nil {
		return Of(name, value)
	}
	return nil
}
