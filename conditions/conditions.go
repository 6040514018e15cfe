// Package conditions describes the arms of an experiment: what each one gives
// the agent beyond the task.
//
// A Condition is only a name and a list of Components. It does not say how they
// reach the agent, so one Condition serves every agent and every task. The
// controls (Plain, Placebo, Repeat and AtRevision) are ordinary Conditions too,
// and run like any other.
package conditions

import (
	"context"

	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
)

// A Condition is one arm of an experiment.
type Condition struct {
	Name       string
	Components []Component // in the order in which they are installed
}

// A Component is one piece of guidance: a skill or a rules file.
//
// Those that Load returns bring their other files with them. A caller's own
// implementation is installed from the kind, name and text that it describes.
type Component interface {
	// Guidance describes the component as a results folder stores it.
	Guidance() record.Guidance
}

// Load returns a condition that has all the guidance at the sources. A source is
// a file, a folder to search, a git URL, a GitHub URL or owner/repo, as for --skill.
func Load(ctx context.Context, name string, sources ...string) (Condition, error) {
	found, err := skill.Find(ctx, sources...)
	if err != nil {
		return Condition{}, err
	}
	return Of(name, found...), nil
}

// Of returns a condition that has the given components.
func Of[C Component](name string, components ...C) Condition {
	c := Condition{Name: name}
	for _, component := range components {
		c.Components = append(c.Components, component)
	}
	return c
}

// FromText returns a component that consists of one text, with no files beside it.
func FromText(kind record.GuidanceKind, name, text string) (Component, error) {
	made, err := skill.FromText(kind, name, text)
	if err != nil {
		return nil, err
	}
	return made, nil
}
