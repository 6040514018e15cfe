// Package check holds every kind of check: how it is validated, described and
// decided. Each kind has a file of its own and a line in the table kinds. To add
// one, give it a field in record.Check, and write that file.
//
// Replay decides the checks on transcripts again, so this package links no sandbox
// or network. What needs those is in its subpackages: grader runs commands in a
// workspace, and judge asks a model.
package check

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/bench/bench/record"
)

// kinds is in the order in which an error message lists the keys.
var kinds = []kind{
	ranKind, outputKind, answerKind, toolKind, notToolKind, skillKind, notSkillKind,
	runKind, existsKind, containsKind, jsonKind, judgeKind, patternKind,
}

// A kind is one of the things that a check can ask. Only key and field are required.
type kind struct {
	key string // in a suite's file
	// field returns the kind's field of a check: a string, or a pointer to a struct.
	field func(record.Check) any
	// subject returns the words that name a check whose field is a struct.
	subject func(record.Check) string
	// negatable is set if the kind honours Not.
	negatable bool
	// validate refuses a check that could not be decided or could not fail, and cleans its paths.
	validate func(*record.Check) error

	// watch decides a kind whose Basis is the transcript, and inspect one whose
	// Basis is the workspace. The judge's kind has neither.
	watch   func(c record.Check, scored bool) watcher
	inspect func(record.Check, Workspace) record.CheckResult
	// answerOnly is set if watch needs only the final answer, and none of the tool calls.
	answerOnly bool

	// wants returns the texts that the check looks for in the result of the work.
	wants func(record.Check) []string
	// needs reports whether the check cannot be met without the files of a skill.
	needs func(record.Check, skillFiles) bool
}

func (k kind) isSetIn(c record.Check) bool { return !reflect.ValueOf(k.field(c)).IsZero() }

// kindOf returns the zero kind for a check that asks nothing.
func kindOf(c record.Check) kind {
	for _, k := range kinds {
		if k.isSetIn(c) {
			return k
		}
	}
	return kind{}
}

// AsksSomething reports whether c is of any kind.
func AsksSomething(c record.Check) bool { return kindOf(c).key != "" }

// Validate refuses a check that could not be decided or could not fail, and cleans its paths.
func Validate(c *record.Check) error {
	var all, set, negatable []string
	for _, k := range kinds {
		all = append(all, k.key)
		if k.isSetIn(*c) {
			set = append(set, k.key)
		}
		if k.negatable {
			negatable = append(negatable, k.key)
		}
	}
	k, last := kindOf(*c), len(negatable)-1
	switch {
	case len(set) == 0:
		return fmt.Errorf("a check needs one of %s", strings.Join(all, ", "))
	case len(set) > 1:
		return fmt.Errorf("a check asks one thing, and this has %s; make each a check of its own", strings.Join(set, " and "))
	case c.Not && !k.negatable:
		return fmt.Errorf("not goes with %s or %s, and this has %s", strings.Join(negatable[:last], ", "), negatable[last], k.key)
	case k.validate != nil:
		return k.validate(c)
	}
	return nil
}

// Describe says what a check asks, in the words of a suite's file.
func Describe(c record.Check) string {
	k := kindOf(c)
	if k.key == "" {
		return ""
	}
	text, isText := k.field(c).(string)
	if !isText {
		var b strings.Builder
		encoder := json.NewEncoder(&b)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(k.field(c)) // the types of record always encode
		text = strings.TrimSpace(b.String())
	}
	if c.Not {
		return "not " + k.key + ": " + text
	}
	return k.key + ": " + text
}

// DefaultName returns the name of a valid check that the suite has not named.
func DefaultName(c record.Check) string {
	const longest, more = 60, "..."
	k := kindOf(c)
	subject, _ := k.field(c).(string)
	if k.subject != nil {
		subject = k.subject(c)
	}
	words := strings.Fields(subject)
	if BasisOf(c) != ByJudge { // a criterion in prose reads well by itself
		words = slices.Insert(words, 0, k.key)
	}
	if c.Not {
		words = slices.Insert(words, 0, "not")
	}
	name := []rune(strings.Join(words, " "))
	if len(name) > longest {
		return strings.TrimSpace(string(name[:longest-len(more)])) + more
	}
	return string(name)
}

// WantedTexts returns the texts that a check looks for in the result of the work.
// What a command must hold is left out, since to teach a command is what guidance is for.
func WantedTexts(c record.Check) []string {
	k := kindOf(c)
	if c.Not || k.wants == nil {
		return nil
	}
	return k.wants(c)
}
