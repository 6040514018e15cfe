package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
)

// The bounds on the changed files that a judge reads, in bytes.
const (
	// No file is clipped to less than minFileSize. If the files do not fit even
	// at that size, the last ones are left out.
	minFileSize = 5_000
	// bulkSize is kept for ignored and built files, so that no work can be hidden
	// among them. It is also the most that is spent on dependencies.
	bulkSize = 10_000
)

// changedFiles returns the changes that fit, the agent's own first, and says what is left out.
func changedFiles(changes []record.Change, diff workspace.Diff, r *redactor) []section {
	changes = workspace.ByImportance(slices.DeleteFunc(slices.Clone(changes), r.hidesChange))
	var shown []section
	var leftOut []record.Change
	room := changesSize
	// show spends at most size on the changes of some kinds.
	show := func(size int, kinds ...record.Bulk) {
		picked := slices.DeleteFunc(slices.Clone(changes), func(c record.Change) bool { return !slices.Contains(kinds, c.Bulk) })
		var files []section
		for _, c := range picked {
			files = append(files, section{"a change to the workspace", r.change(c, diff.Hunks[c.Path])})
		}
		limit, start := max(clipLength(files, size), minFileSize), len(shown)
		for i, file := range files {
			// The note that clipping adds is not counted, since it is short.
			if cost := min(len(file.text), limit); cost <= size && (len(shown) < maxSections || len(shown)-start < maxSections/10) {
				shown = append(shown, section{file.title, clip.Ends(file.text, limit)})
				size, room = size-cost, room-cost
			} else {
				leftOut = append(leftOut, picked[i])
			}
		}
	}
	show(room-bulkSize, "")
	show(room, record.Ignored, record.Built)
	show(min(room, bulkSize), record.Dependency)
	unlisted := ""
	if diff.Unlisted > 0 {
		unlisted = fmt.Sprintf("%d more changed files are not listed\n", diff.Unlisted)
	}
	if len(leftOut) > 0 || unlisted != "" {
		shown = append(shown, section{"changed files that are left out for lack of room", describeLeftOut(leftOut) + unlisted})
	}
	return shown
}

// describeLeftOut counts the files by their kind and top folder, and names some of each.
func describeLeftOut(changes []record.Change) string {
	const named, size = 10, 5_000
	groups := map[string][]string{}
	for _, c := range changes {
		where := "at the top"
		if folder, _, nested := strings.Cut(c.Path, "/"); nested {
			where = "in " + folder + "/"
		}
		group := prose.Join(", ", where, string(c.Bulk))
		groups[group] = append(groups[group], c.Path)
	}
	var text strings.Builder
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		paths := groups[group]
		fmt.Fprintf(&text, "%s %s, such as: %s\n", prose.Count(len(paths), "file"), group, strings.Join(paths[:min(len(paths), named)], " "))
	}
	return clip.Ends(text.String(), size)
}

// describeChange puts the file's name in the section's text. The judge may quote only
// that text, and needs a quote to show that a file was made.
func describeChange(c record.Change, hunks string) string {
	return fmt.Sprintf("%s file %s, %d bytes\n%s", c.Kind, c.Path, c.Size, cmp.Or(hunks, "(contents not shown)"))
}
