package workspace

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/record"
)

// The bounds on what is recorded of a run's changes.
const (
	maxChanges  = 1000
	maxDiffFile = 256 << 10
	maxDiff     = 2 << 20
)

// Unlisted ends the last line of a diff that leaves out some changed files. The
// line starts with their number.
const Unlisted = " more changed files are not listed\n"

// Changes returns the files that differ since MarkStart, and writes them to out as a
// unified diff. The agent's own files come first in both, and ByImportance says
// what is kept within the bounds.
func (w *Workspace) Changes(out io.Writer) ([]record.Change, error) {
	before, after := newFolderIndex(w.before), newFolderIndex(w.Box.Files())
	var changes []record.Change
	found := map[string]layers.Difference{}
	total := 0
	keepFirst := func() {
		changes = ByImportance(changes)
		for _, c := range changes[min(len(changes), maxChanges):] {
			delete(found, c.Path)
		}
		changes = changes[:min(len(changes), maxChanges)]
	}
	layers.Compare(w.before, after.files, func(d layers.Difference) {
		c, index := describe(d), after
		if d.Before != nil {
			index = before
		}
		c.Bulk = index.bulkOf(d.Name, d.Before != nil)
		total++
		changes, found[c.Path] = append(changes, c), d
		if len(changes) > 4*maxChanges {
			keepFirst()
		}
	})
	keepFirst()
	var text bytes.Buffer
	for _, c := range changes {
		writeDiff(&text, found[c.Path])
	}
	if total > len(changes) {
		fmt.Fprint(&text, total-len(changes), Unlisted)
	}
	slices.SortFunc(changes, func(a, b record.Change) int {
		return cmp.Or(slices.Index(bulkOrder, a.Bulk)-slices.Index(bulkOrder, b.Bulk), strings.Compare(a.Path, b.Path))
	})
	_, err := text.WriteTo(out)
	return changes, err
}

func describe(d layers.Difference) record.Change {
	name := strings.ToValidUTF8(d.Name, "\uFFFD")
	switch {
	case d.After == nil:
		return record.Change{Path: name, Kind: "deleted"}
	case d.Before == nil:
		return record.Change{Path: name, Kind: "added", Size: d.After.Size()}
	}
	return record.Change{Path: name, Kind: "modified", Size: d.After.Size()}
}

func writeDiff(out *bytes.Buffer, d layers.Difference) {
	from, to := diffName("a/", d.Name, d.Before), diffName("b/", d.Name, d.After)
	before, okBefore := diffText(d.Before, maxDiff-out.Len())
	after, okAfter := diffText(d.After, maxDiff-out.Len())
	if !okBefore || !okAfter {
		fmt.Fprintf(out, "Files %s and %s differ (binary, or too much to show)\n", from, to)
	} else if text := diff.Diff(from, before, to, after); text != nil {
		out.Write(text)
	} else {
		fmt.Fprintf(out, "diff %s %s\n", from, to) // an empty file, or a new run bit
	}
}

// diffName quotes a name that could pass for more lines of the diff.
func diffName(side, name string, e *layers.Entry) string {
	switch {
	case e == nil:
		return "/dev/null"
	case strings.ContainsFunc(name, unicode.IsControl) || !utf8.ValidString(name):
		return strconv.Quote(side + name)
	}
	return side + name
}

func diffText(e *layers.Entry, room int) (text []byte, ok bool) {
	if e == nil {
		return nil, true
	}
	if e.Size() > int64(min(room, maxDiffFile)) {
		return nil, false
	}
	r, err := e.Open()
	if err != nil {
		return nil, false
	}
	defer r.Close()
	text, err = io.ReadAll(io.LimitReader(r, maxDiffFile))
	return text, err == nil && utf8.Valid(text) && bytes.IndexByte(text, 0) < 0
}
