package check

import (
	"github.com/bench/bench/record"
)

// A Basis is what decides a check.
type Basis int

// The bases of a check.
const (
	ByTranscript Basis = iota
	ByWorkspace
	ByJudge
)

// BasisOf says what decides c.
func BasisOf(c record.Check) Basis {
	switch {
	case c.Judge != "":
		return ByJudge
	case c.Run != "" || c.Exists != "" || c.Contains != nil || c.JSON != nil:
		return ByWorkspace
	}
	return ByTranscript
}

// Forbids reports whether c only asks that something is not done or not there.
func Forbids(c record.Check) bool {
	// A negated Contains still needs its file, which may be the work.
	return c.Guard || c.NotTool != "" || c.NotSkill != "" || c.Not && c.Contains == nil
}
