// Package textfile reads text as editors and shells save it: UTF-8, or UTF-16
// with a byte order mark.
package textfile

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize bounds a file that is read whole: a suite, a skill or a prompt set.
const MaxSize = 16 << 20

// NewReader returns r as UTF-8 with no byte order mark.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Read returns the text of the file at path, with "\n" line ends.
func Read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return ReadAll(file, path)
}

// ReadAll is Read for a file that is already open.
func ReadAll(r io.Reader, name string) (string, error) {
	data, err := io.ReadAll(io.LimitReader(NewReader(r), MaxSize+1))
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > MaxSize {
		return "", fmt.Errorf("%s: larger than the limit of %d MiB", name, MaxSize>>20)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n"), nil
}

// IsText reports whether data is UTF-8 with no NUL byte, which would mark it as binary.
func IsText(data string) bool { return utf8.ValidString(data) && !strings.ContainsRune(data, 0) }
