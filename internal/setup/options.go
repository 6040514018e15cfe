package setup

import (
	"cmp"
	"errors"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// Options are the settings of an experiment that do not concern its agents.
// Package runner documents those that come from a flag.
type Options struct {
	Tasks    Tasks
	Target   Target
	Guidance Guidance

	// Replaced is guidance that no condition has, and that must still be removed
	// from the workspaces: the original of a revision that is measured alone.
	Replaced []*skill.Skill

	Sandbox string // empty for "auto"
	Image   string
	Env     []string // each NAME or NAME=value
	// Results is the folder that the results go to, which is hidden from agents.
	// It is empty for the default.
	Results string
	// Log, if set, gets a line for each slow step.
	Log func(line string)

	// A resumed experiment keeps the commits that it began with, even if a branch
	// has moved since. ResumedTarget is its stored target, and ResumedBaseline the
	// commit that Guidance.Baseline stood for. Both are zero for a new experiment.
	ResumedTarget   *record.Target
	ResumedBaseline string
}

// Tasks says where the tasks come from.
type Tasks struct {
	Suite     string
	Loaded    *suites.Suite
	Prompts   []string
	Questions string
	Only      []string
}

// Target overrides the suite's target.
type Target struct {
	suites.Target
	NoBuild bool
	Fresh   bool
}

// Guidance says how the conditions are made.
type Guidance struct {
	Skills     []string
	Command    string
	Baseline   string
	Placebo    bool
	AA         bool
	InPrompt   bool
	Conditions []conditions.Condition
}

func (o Options) sandboxOptions(image string, hide []string) sandbox.Options {
	return sandbox.Options{Kind: cmp.Or(o.Sandbox, "auto"), Image: image, Hide: hide}
}

// Check reports options that contradict each other.
func (o Options) Check() error {
	switch {
	case o.Target.NoBuild && o.Target.Build != "":
		return errors.New("--build and --no-build exclude each other")
	case o.Guidance.AA && o.Guidance.Placebo:
		return errors.New("--aa and --placebo exclude each other")
	}
	return o.sandboxOptions(o.Image, nil).Check()
}
