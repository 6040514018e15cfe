package suites

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/yamlfile"
)

// metadata are the keys of other tools' files that say nothing about a task, its
// inputs or its grading. Any other key is either read or named in a warning.
var metadata = []string{
	"$schema", "schemaVersion", "schema_version", "version", "updated", "author", "license",
	"id", "name", "eval_name", "case", "skill_name", "title", "description", "note", "notes", "comment",
	"tags", "category", "difficulty", "risks", "trap", "failure_mode",
}

func isMetadata(key string) bool {
	return slices.Contains(metadata, key) || strings.HasPrefix(key, "x-")
}

// track returns a part of another tool's file, whose unread keys finish will name.
func (l *loader) track(doc yamlfile.Value) yamlfile.Value {
	doc = doc.Tracked()
	l.tracked = append(l.tracked, doc)
	return doc
}

// warnOfUnread gives one warning for each file that has keys which no loader read.
func (l *loader) warnOfUnread() {
	type key struct{ file, name string }
	var firsts []yamlfile.Entry
	uses := map[key]int{}
	for _, doc := range l.tracked {
		for _, entry := range doc.Unread(isMetadata) {
			k := key{entry.Place.File, entry.Key}
			uses[k]++
			if uses[k] == 1 {
				firsts = append(firsts, entry)
			}
		}
	}
	var files []string
	named := map[string][]string{}
	for _, entry := range firsts {
		file, where := entry.Place.File, fmt.Sprint("line ", entry.Place.Line)
		if n := uses[key{file, entry.Key}]; n > 1 {
			where += fmt.Sprintf(" and %d more", n-1)
		}
		if named[file] == nil {
			files = append(files, file)
		}
		named[file] = append(named[file], fmt.Sprintf("%s (%s)", entry.Key, where))
	}
	for _, file := range files {
		l.warn("%s has keys that bench does not use, so its tasks run and are graded without them: %s", file, strings.Join(named[file], ", "))
	}
}
