package conditions

import (
	"context"

	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
)

// OldSkill is the name of the condition that AtRevision returns.
const OldSkill = "old_skill"

// Plain returns the usual baseline, which has no guidance.
func Plain() Condition { return Condition{Name: record.Plain} }

// Placebo returns c with each component replaced by neutral text of the same kind
// and length. It tells the effect of what the guidance says from that of having any.
func Placebo(c Condition) (Condition, error) {
	return replaceEach(c, record.Placebo, func(s *skill.Skill) (*skill.Skill, error) { return skill.Placebo(s), nil })
}

// Repeat returns c under another name, for an A/A test: any difference between
// the two is noise.
func Repeat(c Condition) Condition {
	return Condition{Name: c.Name + "-again", Components: c.Components}
}

// AtRevision returns c with each component as it was at a git revision of the
// repository that holds it.
func AtRevision(ctx context.Context, c Condition, revision string) (Condition, error) {
	return replaceEach(c, OldSkill, func(s *skill.Skill) (*skill.Skill, error) { return skill.AtRevision(ctx, s, revision) })
}

func replaceEach(c Condition, name string, replace func(*skill.Skill) (*skill.Skill, error)) (Condition, error) {
	loaded, err := skill.FromComponents(c.Components)
	if err != nil {
		return Condition{}, err
	}
	for i, s := range loaded {
		if loaded[i], err = replace(s); err != nil {
			return Condition{}, err
		}
	}
	return Of(name, loaded...), nil
}
