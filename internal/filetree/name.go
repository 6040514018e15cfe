package filetree

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/bench/bench/internal/clip"
)

// maxName leaves room for a name to be part of a longer one, such as a run's.
const maxName = 80

// SafeName makes a file's name of the first candidate that yields one: letters,
// digits, dots and underscores, with a hyphen for each run of anything else.
func SafeName(candidates ...string) string {
	for _, candidate := range candidates {
		words := strings.FieldsFunc(norm.NFC.String(candidate), func(r rune) bool {
			return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("._-", r)
		})
		name := strings.Join(words, "-")
		if name = strings.Trim(clip.Start(name, maxName), "-."); name != "" {
			return name
		}
	}
	return ""
}
