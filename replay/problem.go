package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/fault"
)

// A Problem is something that loading found amiss.
type Problem struct {
	Kind   ProblemKind `json:"kind"`
	Run    string      `json:"run,omitempty"`
	Detail string      `json:"detail"`
}

// A ProblemKind says what is amiss.
type ProblemKind string

// The kinds of problem.
const (
	Damaged   ProblemKind = "damaged"   // a file is edited, cut or missing
	Stale     ProblemKind = "stale"     // the suite or guidance has changed since
	History   ProblemKind = "history"   // they have changed, and another recording takes its place
	Unchecked ProblemKind = "unchecked" // they cannot be found
	Moved     ProblemKind = "moved"     // today's rules give other figures than those stored
	Partial   ProblemKind = "partial"   // not all the planned runs, or not all the suite's tasks, are there
	Note      ProblemKind = "note"
)

// Fails reports whether the problem fails a replay.
func (p Problem) Fails() bool { return p.Kind == Damaged || p.Kind == Stale }

// String gives the problem as a sentence.
func (p Problem) String() string {
	if p.Run != "" {
		return "Run " + p.Run + ": " + p.Detail
	}
	return p.Detail
}

// Has reports whether loading found a problem of that kind.
func (r *Recording) Has(kind ProblemKind) bool {
	return slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Kind == kind })
}

func (r *Recording) problemf(kind ProblemKind, run, format string, args ...any) {
	r.Problems = append(r.Problems, Problem{Kind: kind, Run: run, Detail: fmt.Sprintf(format, args...)})
}

// Failure returns an error, for exit code 1, that names the recordings'
// problems of the given kinds; nil if they have none.
func Failure(recordings []*Recording, kinds ...ProblemKind) error {
	var lines []string
	for _, r := range recordings {
		for _, p := range r.Problems {
			if slices.Contains(kinds, p.Kind) {
				lines = append(lines, fmt.Sprintf("%s is %s. %s", r.Dir, p.Kind, p))
			}
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return fault.Failed("%s", shortList(lines, "\n"))
}

// shortList joins the first items, and counts the rest.
func shortList(items []string, separator string) string {
	const most = 20
	if len(items) <= most {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:most], separator), separator, len(items)-most)
}
