package filetree

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/bench/bench/internal/clip"
)

// maxName bounds a name in bytes. It is well below the system's limit, since the name
// may become part of a longer one, such as a run's.
const maxName = 80

// SafeName turns text into a file name. It keeps letters, digits, dots, hyphens and
// underscores, and puts a hyphen for each run of anything else. It uses the first
// candidate of which something is left.
func SafeName(candidates ...string) string {
	for _, candidate := range candidates {
		words := strings.FieldsFunc(norm.NFC.String(candidate), func(r rune) bool {
			return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("._-", r)
		})
		name := strings.Join(words, "-")
		name = strings.Trim(clip.Start(name, maxName), "-.")
		if name != "" {
			return name
		}
	}
	return ""
}

// A NameSet counts the uses of each name. Letter case is ignored, as some file
// systems do.
type NameSet map[string]int

// Has reports whether name is taken.
func (s NameSet) Has(name string) bool { return s[strings.ToLower(name)] > 0 }

// Take returns name, with a number if it is taken.
func (s NameSet) Take(name string) string {
	key := strings.ToLower(name)
	s[key]++
	if s[key] > 1 {
		return s.Take(name + "-" + strconv.Itoa(s[key]))
	}
	return name
}
