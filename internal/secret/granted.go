package secret

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/disk"
)

// Granted returns the texts to blank for a variable that the user passes to the agent.
// Any such value may be a secret, whatever its name. It is spared only if it looks
// like a setting, or occurs in public, which is text that is stored anyway. For
// variables that merely happen to be set, use the less eager Of.
func Granted(name, value, public string) []string {
	values := Of(name, value)
	if u, err := url.Parse(value); err == nil && u.Host != "" {
		values = append(values, inURL(u)...)
		if u.User != nil || strings.Trim(u.Path, "/") == "" && u.RawQuery == "" {
			return values
		}
	}
	switch {
	case len(value) < minPassword || isSettingWord(value) || strings.HasPrefix(value, "/") && disk.Listed(value):
	case namesSecret(name):
		values = append(values, value)
		if isNumber(value) || !isLongEnough(value) {
			// A short value or a number also occurs in harmless text, so it is
			// blanked only where it follows its name.
			values[len(values)-1] = name + "=" + value
		}
	case !isNumber(value) && !isSettingName(name) && !strings.Contains(public, value):
		values = append(values, value)
	}
	return values
}

// minPassword keeps "USE_TOKEN=1" from being taken for a password.
const minPassword = 4

// inURL returns the login of an address, and the keys in its query.
func inURL(u *url.URL) []string {
	var values []string
	if u.User != nil && !isLongEnough(u.User.String()) {
		values = append(values, u.Scheme+"://"+u.User.String()+"@"+u.Host)
	}
	for name, given := range u.Query() {
		if namesSecret(name) {
			values = append(values, given...)
		}
	}
	return values
}

var (
	// namedValue matches NAME=value, "--name value", a header and a bearer token.
	namedValue = sync.OnceValue(func() *regexp.Regexp {
		const value = `(?:"([^"$]+)"|'([^']+)'|["']?([^\s"'$;&|-][^\s"'$;&|]*))`
		return regexp.MustCompile(`(?i)(?:([\w-]+)=|(--[\w-]+) +|\b(bearer|basic) +|([\w-]+): +(?:(?:bearer|basic|token) +)?)` + value)
	})
	address = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[a-z][a-z0-9+]*://[^\s"'$]+`) })
)

// InCommand returns the secrets that are written out in a shell command.
func InCommand(command string) []string {
	var values []string
	for rest := command; ; {
		m := namedValue().FindStringSubmatch(rest)
		if m == nil {
			break
		}
		name, value := strings.Join(m[1:5], ""), strings.Join(m[5:], "")
		if namesSecret(name) && !disk.Listed(value) {
			values = append(values, Granted(name, value, "")...)
		}
		// The value may hold another, as in --header "X-Key: 123".
		rest = rest[strings.Index(rest, m[0])+strings.LastIndex(m[0], value):]
	}
	for _, text := range address().FindAllString(command, -1) {
		u, err := url.Parse(text)
		if err != nil {
			continue
		}
		// Over HTTP a user name with no password is often a token. In other schemes,
		// as in ssh://git@host, it is only a name.
		if _, hasPassword := u.User.Password(); hasPassword || u.User != nil && strings.HasPrefix(u.Scheme, "http") {
			values = append(values, Of("", text)...)
		} else {
			u.User = nil
		}
		values = append(values, inURL(u)...)
	}
	return values
}

func isNumber(value string) bool { return strings.Trim(value, "0123456789.") == "" }

func isSettingName(name string) bool {
	return endsInWord(name, "MODE ENV ENVIRONMENT STAGE PROFILE LEVEL LOG DEBUG FORMAT LANG LOCALE ENCODING TZ TERM REGION ZONE "+
		"MODEL PROVIDER BACKEND NAME HOST DIR PATH FILE HOME VERSION BRANCH TYPE FLAGS OPTIONS")
}

func isSettingWord(value string) bool {
	return slices.Contains(strings.Fields("true false none null auto test testing production development staging enabled disabled "+
		"default standard required optional localhost verbose warning critical"), strings.ToLower(value))
}

func endsInWord(name, words string) bool {
	return slices.Contains(strings.Fields(words), strings.ToUpper(name[strings.LastIndexAny(name, "_-")+1:]))
}

// WithoutValue returns NAME=value with its value blanked, and NAME as it is.
func WithoutValue(variable string) string {
	if name, value, _ := strings.Cut(variable, "="); value != "" {
		return name + "=" + Blank
	}
	return variable
}
