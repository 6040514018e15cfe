package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// oldSkill is the baseline under --baseline-skill.
const oldSkill = "old_skill"

// findGuidance reads the sources that the user names, or else the suite's.
// Each of the user's is a condition; the suite's make one together.
func (p *Plan) findGuidance(ctx context.Context, suite *suites.Suite) error {
	g := p.cfg.Guidance
	if g.Conditions != nil {
		return nil
	}
	arms := slices.Collect(slices.Chunk(g.Skills, 1))
	if len(arms) == 0 && g.Command == "" && suite != nil && len(suite.Skills) > 0 {
		arms = [][]string{suite.Skills}
	}
	for _, sources := range arms {
		found, err := skill.Find(ctx, sources...)
		if err != nil {
			return err
		}
		p.named = append(p.named, found)
	}
	return nil
}

func (p *Plan) makeConditions(ctx context.Context) (err error) {
	if p.conditions = p.cfg.Guidance.Conditions; p.conditions == nil {
		if p.conditions, err = p.conditionsFromFlags(ctx); err != nil {
			return err
		}
	}
	for _, c := range p.conditions {
		for _, skill := range c.Guidance {
			if !slices.Contains(p.underTest, skill) {
				p.underTest = append(p.underTest, skill)
				for _, warning := range skill.Warnings {
					p.warnf("%s: %s", skill.Name, warning)
				}
			}
		}
	}
	if p.cfg.Guidance.AA {
		// The guidance stays under test, so the target still loses its copy.
		base := p.conditions[0]
		p.conditions = []Condition{base, {Name: base.Name + "-again", Guidance: base.Guidance}}
	}
	return nil
}

// guidanceNotes says where the guidance that agents get is more or less than its own file or folder.
func (p *Plan) guidanceNotes() []string {
	var notes []string
	add := func(format string, g *skill.Skill, names []string) {
		if note := fmt.Sprintf(format, g.Name, strings.Join(names, ", ")); len(names) > 0 && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	for _, g := range p.underTest {
		var own, shared []string
		for _, file := range g.Imports {
			if file.Shared {
				shared = append(shared, file.Name)
			} else {
				own = append(own, file.Name)
			}
		}
		add("The guidance %s includes the text of its imports: %s.", g, own)
		add("The guidance %s includes the text of these files of the project, which no condition loses: %s.", g, shared)
		add("Not installed with %s, as ignored by git or as .env files: %s.", g, g.Private)
	}
	return notes
}

func (p *Plan) conditionsFromFlags(ctx context.Context) ([]Condition, error) {
	g := p.cfg.Guidance
	arms, err := p.guidedArms(ctx)
	if err != nil {
		return nil, err
	}
	all := []Condition{{Name: record.Plain}}
	if g.Baseline != "" {
		old, err := p.baselineGuidance(ctx, g.Baseline, arms)
		if err != nil {
			return nil, err
		}
		all[0] = Condition{Name: oldSkill, Guidance: old}
		same := func(a, b *skill.Skill) bool { return a.Origin.Hash == b.Origin.Hash }
		if !g.AA && len(arms) > 0 && slices.EqualFunc(old, arms[0], same) {
			p.warnf("--baseline-skill %s is the same as the guidance under test, so the runs can show only noise. If the edit is committed, name the revision before it.", g.Baseline)
		}
	}
	taken := map[string]bool{record.Plain: true, oldSkill: true, record.Placebo: true}
	for _, arm := range arms {
		name := record.Guided
		if len(arms) > 1 {
			name = unique(arm[0].Name, taken)
		}
		all = append(all, Condition{Name: name, Guidance: arm})
	}
	if g.Placebo {
		neutral := Condition{Name: record.Placebo}
		for _, s := range arms[0] {
			neutral.Guidance = append(neutral.Guidance, skill.Placebo(s))
		}
		all = append(all, neutral)
	}
	return all, nil
}

// guidedArms returns the guidance of each condition that is set against the baseline.
func (p *Plan) guidedArms(ctx context.Context) ([][]*skill.Skill, error) {
	g := p.cfg.Guidance
	var (
		made *skill.Skill
		err  error
	)
	switch {
	case g.Command != "" && p.target == nil:
		return nil, errors.New("--guide-cmd runs on the built target; name one with --repo")
	case g.Command != "":
		made, err = p.target.Generate(ctx, p.sandbox, g.Command, p.env)
	case len(p.named) > 0 || g.AA:
		return p.named, nil
	case p.target != nil:
		made, err = p.target.OwnGuidance(ctx, p.sandbox)
	default:
		return nil, errors.New("there is no guidance to test; name a skill or rules file with --skill")
	}
	return append(slices.Clone(p.named), []*skill.Skill{made}), err
}

// baselineGuidance reads --baseline-skill. A path that exists wins, then a
// revision of the first skill's repository, then any other source.
func (p *Plan) baselineGuidance(ctx context.Context, source string, arms [][]*skill.Skill) ([]*skill.Skill, error) {
	if _, err := os.Stat(source); err == nil || len(arms) == 0 {
		return skill.Find(ctx, source)
	}
	var old []*skill.Skill
	for _, s := range arms[0] {
		then, revisionErr := skill.AtRevision(ctx, s, p.pinned(source))
		if revisionErr != nil {
			found, err := skill.Find(ctx, source)
			if err != nil {
				return nil, fmt.Errorf("--baseline-skill %s is no revision (%w) and no source (%w)", source, revisionErr, err)
			}
			return found, nil
		}
		old = append(old, then)
	}
	return old, nil
}

// pinned returns the commit that a revision such as HEAD meant when the
// experiment began.
func (p *Plan) pinned(revision string) string {
	e := p.resumed()
	if !slices.Contains(e.Args, "--baseline-skill="+revision) || len(e.Conditions) == 0 || len(e.Conditions[0].Guidance) == 0 {
		return revision
	}
	return cmp.Or(skill.CommitOf(e.Conditions[0].Guidance[0].Origin), revision)
}

// unique returns name, with a number if it is taken, and takes it.
func unique(name string, taken map[string]bool) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = name + "-" + strconv.Itoa(n)
	}
	taken[free] = true
	return free
}
