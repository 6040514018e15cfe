package check

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// The bounds on the changed files that a judge reads, in bytes.
const (
	maxDiff = 16 << 20
	// minFileSize is the least to which a file is clipped. Where that is not
	// enough to fit them all, the last files are left out.
	minFileSize = 5_000
	// bulkSize is kept for ignored and built files, so that no work can be hidden
	// among them. It is also the most that is spent on dependencies.
	bulkSize = 10_000
)

// changedFiles returns the changes that fit, the agent's own first, and says what is left out.
func changedFiles(changes []record.Change, diff string, b *blindfold) []exhibit {
	diff, unlisted := cutUnlisted(diff)
	hunks := splitDiff(diff)
	changes = workspace.ByImportance(slices.DeleteFunc(slices.Clone(changes), b.hidesChange))
	var shown []exhibit
	var leftOut []record.Change
	room := changesSize
	// show spends at most size on the changes of some kinds.
	show := func(size int, kinds ...record.Bulk) {
		picked := slices.DeleteFunc(slices.Clone(changes), func(c record.Change) bool { return !slices.Contains(kinds, c.Bulk) })
		var files []exhibit
		for _, c := range picked {
			files = append(files, exhibit{"a change to the workspace", b.change(c, hunks[c.Path])})
		}
		limit, start := max(share(files, size), minFileSize), len(shown)
		for i, file := range files {
			// Clipping adds a note, for which there is always room.
			if cost := min(len(file.text), limit); cost <= size && (len(shown) < maxExhibits || len(shown)-start < maxExhibits/10) {
				shown = append(shown, exhibit{file.title, clip.Ends(file.text, limit)})
				size, room = size-cost, room-cost
			} else {
				leftOut = append(leftOut, picked[i])
			}
		}
	}
	show(room-bulkSize, "")
	show(room, record.Ignored, record.Built)
	show(min(room, bulkSize), record.Dependency)
	if len(leftOut) > 0 || unlisted != "" {
		shown = append(shown, exhibit{"changed files that are left out for lack of room", describeLeftOut(leftOut) + unlisted})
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

// describeChange has the file's name in the text, since only that can be quoted to show that a file was made.
func describeChange(c record.Change, hunks string) string {
	return fmt.Sprintf("%s file %s, %d bytes\n%s", c.Kind, c.Path, c.Size, cmp.Or(hunks, "(contents not shown)"))
}

// readDiff returns the run's diff; "" if it has none.
func readDiff(rec *replay.Recording, run *record.Run) (string, error) {
	file, err := rec.File(run, resultdir.ChangesFile)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxDiff))
	return string(data), err
}

// cutUnlisted splits off the line that counts the files which the diff leaves out.
func cutUnlisted(diff string) (rest, line string) {
	start := strings.LastIndexByte(strings.TrimSuffix(diff, "\n"), '\n') + 1
	if strings.TrimLeft(diff[start:], "0123456789") != workspace.Unlisted || diff[start] == ' ' {
		return diff, ""
	}
	return diff[:start], diff[start:]
}

// splitDiff returns each file's hunks. Every line of a hunk starts with a sign
// or a space, so no file's contents can pass for a header.
func splitDiff(diff string) map[string]string {
	diffs := map[string]string{}
	for part := range strings.SplitSeq("\n"+diff, "\ndiff ") {
		part, _, _ = strings.Cut(part, "\nFiles ")
		if lines := strings.SplitN(part, "\n", 4); len(lines) == 4 {
			name, added := strings.CutPrefix(lines[2], "+++ b/")
			if !added {
				name = strings.TrimPrefix(lines[1], "--- a/")
			}
			diffs[name] = lines[3]
		}
	}
	return diffs
}
