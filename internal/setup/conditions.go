package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// findGuidance reads the sources that the user names, or else those of the suite, which
// may be nil. Each of the user's sources is a condition of its own, and all of the
// suite's together are one.
func (o Options) findGuidance(ctx context.Context, suite *suites.Suite) ([][]*skill.Skill, error) {
	if o.Conditions != nil {
		return nil, nil
	}
	groups := slices.Collect(slices.Chunk(o.Skills, 1))
	if len(groups) == 0 && o.GuideCmd == "" && suite != nil && len(suite.Skills) > 0 {
		groups = [][]string{suite.Skills}
	}
	var named [][]*skill.Skill
	for _, sources := range groups {
		found, err := skill.Find(ctx, sources...)
		if err != nil {
			return nil, err
		}
		named = append(named, found)
	}
	return named, nil
}

// asConditions returns a condition for the guidance at each source, named after its first component.
func asConditions(named [][]*skill.Skill) []conditions.Condition {
	var all []conditions.Condition
	for _, found := range named {
		all = append(all, conditions.Of(found[0].Name, found...))
	}
	return all
}

// arms are the conditions of an experiment, with what follows from them.
type arms struct {
	conditions []conditions.Condition
	underTest  []*skill.Skill
	warnings   []string
}

// makeArms returns the caller's conditions, or else those that the flags ask for.
// The target may be nil.
func (in *Inputs) makeArms(ctx context.Context, sb *sandbox.Sandbox, target *workspace.Target) (arms, error) {
	o := in.options
	a := arms{conditions: o.Conditions}
	if o.Conditions == nil {
		guided, err := in.guidedConditions(ctx, sb, target)
		if err != nil {
			return a, err
		}
		if a, err = in.addControls(ctx, guided); err != nil {
			return a, err
		}
	}
	for _, c := range a.conditions {
		loaded, err := skill.FromComponents(c.Components)
		if err != nil {
			return a, fmt.Errorf("condition %s: %w", c.Name, err)
		}
		for _, s := range loaded {
			if slices.Contains(a.underTest, s) {
				continue
			}
			a.underTest = append(a.underTest, s)
			for _, warning := range s.Warnings {
				a.warnings = append(a.warnings, s.Name+": "+warning)
			}
		}
	}
	for _, s := range o.Replaced {
		if !slices.Contains(a.underTest, s) {
			a.underTest = append(a.underTest, s)
		}
	}
	if o.AA {
		// Only the baseline runs. The other guidance stays in underTest, so that the
		// workspaces are the same as in the comparison that this test is a control for.
		a.conditions = []conditions.Condition{a.conditions[0], conditions.Repeat(a.conditions[0])}
	}
	return a, nil
}

// guidedConditions returns the conditions that are compared with the baseline.
func (in *Inputs) guidedConditions(ctx context.Context, sb *sandbox.Sandbox, target *workspace.Target) ([]conditions.Condition, error) {
	o, guided := in.options, asConditions(in.named)
	var (
		made *skill.Skill
		err  error
	)
	switch {
	case o.GuideCmd != "" && target == nil:
		err = errors.New("--guide-cmd runs on the built target; name one with --repo")
	case o.GuideCmd != "":
		made, err = target.Generate(ctx, sb, o.GuideCmd, in.Granted)
	case len(guided) > 0 || o.AA:
		return nameApart(guided), nil
	case target != nil:
		made, err = target.OwnGuidance(ctx, sb)
	default:
		err = errors.New("there is no guidance to test; name a skill or rules file with --skill")
	}
	if err != nil {
		return nil, err
	}
	return nameApart(append(guided, conditions.Of(made.Name, made))), nil
}

// nameApart calls a single condition "guided". Of several, it numbers those whose
// name another one has, or that a control may have.
func nameApart(guided []conditions.Condition) []conditions.Condition {
	if len(guided) == 1 {
		guided[0].Name = record.Guided
		return guided
	}
	taken := map[string]bool{record.Plain: true, conditions.OldSkill: true, record.Placebo: true}
	for i, c := range guided {
		for n := 2; taken[guided[i].Name]; n++ {
			guided[i].Name = c.Name + "-" + strconv.Itoa(n)
		}
		taken[guided[i].Name] = true
	}
	return guided
}

// addControls puts the baseline before the guided conditions, and any placebo after them.
func (in *Inputs) addControls(ctx context.Context, guided []conditions.Condition) (a arms, err error) {
	o, baseline := in.options, conditions.Plain()
	if o.BaselineSkill != "" {
		if baseline, err = in.oldVersion(ctx, guided); err != nil {
			return a, err
		}
		same := func(a, b conditions.Component) bool { return a.Guidance().Hash == b.Guidance().Hash }
		if !o.AA && len(guided) > 0 && slices.EqualFunc(baseline.Components, guided[0].Components, same) {
			a.warnings = append(a.warnings, fmt.Sprintf("--baseline-skill %s is the same as the guidance under test, so the runs can show only noise. "+
				"If the edit is committed, name the revision before it.", o.BaselineSkill))
		}
	}
	a.conditions = append([]conditions.Condition{baseline}, guided...)
	if o.Placebo {
		placebo, err := conditions.Placebo(guided[0])
		if err != nil {
			return a, err
		}
		a.conditions = append(a.conditions, placebo)
	}
	return a, nil
}

// oldVersion reads --baseline-skill, which is tried as a path that exists, then as
// a revision of the first guided condition, and then as any other source.
func (in *Inputs) oldVersion(ctx context.Context, guided []conditions.Condition) (conditions.Condition, error) {
	source := in.options.BaselineSkill
	if _, err := os.Stat(source); err == nil || len(guided) == 0 {
		return conditions.Load(ctx, conditions.OldSkill, source)
	}
	_, resumed := in.options.resumedCommits()
	old, revisionErr := conditions.AtRevision(ctx, guided[0], cmp.Or(resumed, source))
	if revisionErr == nil {
		return old, nil
	}
	old, err := conditions.Load(ctx, conditions.OldSkill, source)
	if err != nil {
		return old, fmt.Errorf("--baseline-skill %s is no revision (%w) and no source (%w)", source, revisionErr, err)
	}
	return old, nil
}
