// Package secret blanks keys and tokens in text that will be stored or shown.
//
// It blanks the values that it is told of, and any text in the format of a well-known
// kind of key. Stored transcripts are graded later, so nothing more is blanked in
// them. Reports also lose whatever merely looks like a secret.
package secret

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/bench/bench/internal/disk"
)

// Blank stands where a secret was. It needs no escaping in JSON.
const Blank = "[redacted]"

// isLongEnough reports whether a value can be blanked wherever it occurs, which "1" or
// "true" cannot. A mix of letters and digits seldom occurs by chance, so it may be
// shorter.
func isLongEnough(value string) bool {
	return len(value) >= 8 || len(value) >= 6 && strings.ContainsFunc(value, unicode.IsDigit) && strings.ContainsFunc(value, unicode.IsLetter)
}

// A Scrubber blanks known values, and text shaped like a well-known kind of
// key. It is safe for concurrent use.
type Scrubber struct {
	values []string // longest first, so that a value that contains another is blanked whole
	// forReports also blanks the home folder, and whatever is assigned to a name like
	// API_KEY. Stored transcripts keep those, since a check may look for them.
	forReports bool
	home       string
}

// New returns a Scrubber for stored files.
func New(values ...string) *Scrubber {
	s := &Scrubber{}
	for _, value := range values {
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			if isLongEnough(line) {
				s.values = append(s.values, encodings(line)...)
			}
		}
	}
	slices.SortFunc(s.values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s.values = slices.Compact(s.values)
	return s
}

// encodings returns a value as it is, and as JSON encoders write it.
func encodings(value string) []string {
	var plain strings.Builder
	enc := json.NewEncoder(&plain)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // a string always encodes
	html, _ := json.Marshal(value)
	return []string{value, plain.String()[1 : plain.Len()-2], string(html[1 : len(html)-1])}
}

// ForReports returns a Scrubber for what is shown to others. It knows the
// secrets in this process's environment, and writes a home folder as "~".
func ForReports() *Scrubber {
	var values []string
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); mayNameSecret(name) {
			values = append(values, Of(name, value)...)
		}
	}
	s := New(values...)
	s.forReports = true
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		s.home = strings.TrimRight(home, `/\`)
	}
	return s
}

// Of returns the parts of a variable's value that may be secret.
func Of(name, value string) []string {
	if u, err := url.Parse(value); err == nil && u.User != nil {
		if password, ok := u.User.Password(); ok {
			return []string{u.User.String(), password}
		}
		return []string{u.User.String()}
	}
	if namesHeaders(name) && !namesSecret(name) {
		return keysInHeaders(value)
	}
	number := strings.Trim(value, "0123456789") == "" && len(value) < 16
	if number || strings.HasPrefix(value, "/") && disk.Listed(value) {
		return nil
	}
	if mayNameSecret(name) || len(value) >= 16 && strings.ContainsAny(value, "0123456789") {
		return []string{value}
	}
	return nil
}

// String returns text with its secrets blanked.
func (s *Scrubber) String(text string) string {
	for _, value := range s.values {
		text = blankValue(text, value)
	}
	text = blankKeyFormats(text)
	if s.forReports {
		text = s.blankHome(blankAssignments(text))
	}
	return text
}

// blankValue blanks a value in text. If the value is a plain word such as "assistant",
// it may also be a JSON key or the kind of an event in a transcript. There it is kept,
// or the transcript could no longer be parsed.
func blankValue(text, value string) string {
	if strings.Trim(value, "abcdefghijklmnopqrstuvwxyz_") != "" || !strings.Contains(text, value) {
		return strings.ReplaceAll(text, value, Blank)
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, value)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		isKey := strings.HasPrefix(strings.TrimLeft(after, "abcdefghijklmnopqrstuvwxyz_"), `":`)
		if isKey || kindField().MatchString(before[max(0, len(before)-40):]) {
			out.WriteString(value)
		} else {
			out.WriteString(Blank)
		}
		text = after
	}
}

// kindField matches text that ends within the value of a field that tells the kind of an event.
var kindField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:type|subtype|role|status|kind|event|stop_reason|sessionUpdate)": ?"[a-z_.]*$`)
})

var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b([A-Z0-9_]*(?:_KEY|TOKEN|SECRET|PASSWORD)=["']?|Bearer )[A-Za-z0-9+/_.=-]{8,}`)
})

func blankAssignments(text string) string {
	if !containsAny(text, "_KEY=", "TOKEN=", "SECRET=", "PASSWORD=", "Bearer ") {
		return text
	}
	return assignment().ReplaceAllString(text, "${1}"+Blank)
}

// anyHome matches the home folder of whoever made a foreign recording.
var anyHome = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w./-]|\\n|file://)(?:/home/|/Users/|[A-Z]:\\{1,2}Users\\{1,2})[\pL\pN_.@-]+`)
})

func (s *Scrubber) blankHome(text string) string {
	if s.home != "" && strings.Contains(text, s.home) {
		text = replaceWhole(text, s.home, "~")
	}
	if containsAny(text, "/home/", "/Users/", `\Users\`) {
		text = anyHome().ReplaceAllString(text, "${1}~")
	}
	return text
}

// replaceWhole replaces a path where it is not part of a longer name.
func replaceWhole(text, path, with string) string {
	return replaceAt(text, path, with, func(rest string) int {
		if len(rest) > len(path) && isWord(rest[len(path)]) {
			return 0
		}
		return len(path)
	})
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
