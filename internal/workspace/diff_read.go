package workspace

import (
	"io"
	"strconv"
	"strings"
)

// A Diff is what Changes wrote, by file.
type Diff struct {
	Hunks    map[string]string // by path; none for a file that is binary, empty or too large
	Unlisted int               // the changed files that are left out altogether
}

// ReadDiff reads a diff that Changes wrote.
func ReadDiff(r io.Reader) (Diff, error) {
	data, err := io.ReadAll(io.LimitReader(r, 8*maxDiff))
	d, text := Diff{Hunks: map[string]string{}}, string(data)
	last := strings.LastIndexByte(strings.TrimSuffix(text, "\n"), '\n') + 1
	if count, ok := strings.CutSuffix(text[last:], Unlisted); ok && strings.Trim(count, "0123456789") == "" {
		d.Unlisted, _ = strconv.Atoi(count) // it has only digits
		text = text[:last]
	}
	// Every line of a hunk starts with a sign or a space, so no file's contents can pass for a header.
	for part := range strings.SplitSeq("\n"+text, "\ndiff ") {
		part, _, _ = strings.Cut(part, "\nFiles ")
		if lines := strings.SplitN(part, "\n", 4); len(lines) == 4 {
			name, added := strings.CutPrefix(lines[2], "+++ b/")
			if !added {
				name = strings.TrimPrefix(lines[1], "--- a/")
			}
			d.Hunks[name] = lines[3]
		}
	}
	return d, err
}
