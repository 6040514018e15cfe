// Package trigger plans an experiment on whether skills fire when they should,
// and only then.
//
// A skill has fired when the transcript shows that the agent opened it. The model
// is never asked which skill it would use, because it often acts otherwise.
package trigger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/agent/agents"
	"github.com/bench/bench/internal/agent/api"
	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/engine"
	"github.com/bench/bench/internal/model"
	"github.com/bench/bench/internal/promptset"
	"github.com/bench/bench/internal/setup"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// The values of settings that are left at zero. One run of each prompt is the
// default because further prompts narrow an interval, and repeats do not.
const (
	DefaultCount   = 10
	defaultRuns    = 1
	DefaultTimeout = 300 // seconds
)

// maxCount bounds the prompts of each kind that fit in one reply.
const maxCount = 50

// settings are those of a trigger experiment, with its defaults filled in.
type settings struct {
	record.TriggerSpec
	// Run gives the agents, limits and output. Its tasks and guidance are not used.
	Run engine.Config
}

// A Study is the skills under test with their prompts and rivals.
type Study struct {
	cfg      settings
	subjects []*subject
	rivals   []*skill.Skill // installed beside the subjects, and not tested
}

// A subject is a skill under test.
type subject struct {
	*skill.Skill
	file    string
	unused  []string           // the skill's other trigger sets
	prompts []promptset.Prompt // nil until a model has written them to file
}

// Load finds the skills and their prompts. It calls no model.
func Load(ctx context.Context, run engine.Config) (*Study, error) {
	cfg := settings{run.Spec.Trigger, run}
	if err := cfg.check(); err != nil {
		return nil, err
	}
	cfg.setDefaults()
	s := &Study{cfg: cfg}
	if a := cfg.Run.Agents; !cfg.NoJudge && a.Judge == "" && a.Command != "" {
		if _, err := agents.Installed(); err != nil {
			s.cfg.NoJudge = true
			s.logf("Compliance is not rated: no --judge was named, and no agent CLI is installed.")
		}
	}
	found, err := s.findSkills(ctx)
	if err != nil {
		return nil, err
	}
	for _, skill := range found {
		subject, err := findPrompts(skill, cfg.Prompts)
		if err != nil {
			return nil, err
		}
		s.subjects = append(s.subjects, subject)
	}
	s.rivals = rivalsOf(ctx, cfg.Source, found)
	s.logf("%s", s.rivalsNote())
	return s, nil
}

func (c *settings) check() error {
	switch {
	case c.Source == "":
		return errors.New("name the SOURCE of the skill, as in: bench trigger ./my-skill")
	case c.Run.Design.Auto:
		return errors.New("--runs auto is for comparisons; give bench trigger a number")
	case c.Count < 0 || c.Count > maxCount:
		return fmt.Errorf("--count must be from 1 to %d", maxCount)
	case c.NoJudge && c.Run.Agents.Judge != "":
		return errors.New("--judge and --no-judge exclude each other")
	}
	return nil
}

func (c *settings) setDefaults() {
	who, design := &c.Run.Agents, &c.Run.Design
	c.Count = cmp.Or(c.Count, DefaultCount)
	design.Runs, design.Timeout = cmp.Or(design.Runs, defaultRuns), cmp.Or(design.Timeout, DefaultTimeout)
	if len(who.Names)+len(who.Custom) == 0 && who.Command == "" && slices.ContainsFunc(who.Models, model.Named) {
		who.Names = []string{api.Name}
	}
	// The demo agent is meant to be free, so it gets no judge unless the user names one.
	c.NoJudge = c.NoJudge || who.Judge == "" && slices.Equal(who.Names, []string{"demo"})
}

func (s *Study) findSkills(ctx context.Context) ([]*skill.Skill, error) {
	found, err := skill.Find(ctx, s.cfg.Source)
	if err != nil {
		return nil, err
	}
	var testable []*skill.Skill
	for _, skill := range found {
		switch {
		case !skill.Properties().Listed:
			return nil, fmt.Errorf("%s is a rules file, which is always in the agent's context; only a skill can fire", s.cfg.Source)
		case skill.Manual && len(found) == 1:
			return nil, fmt.Errorf("%s has disable-model-invocation: true, so it never fires by itself", skill.Name)
		case skill.Manual:
			s.logf("%s is left out: it has disable-model-invocation: true.", skill.Name)
		default:
			testable = append(testable, skill)
		}
	}
	if len(testable) == 0 {
		return nil, fmt.Errorf("no skill in %s can fire by itself", s.cfg.Source)
	} else if len(testable) > 1 && s.cfg.Prompts != "" {
		return nil, fmt.Errorf("--prompts is for one skill, and %s holds %d; pick one, as in '%[1]s#%[3]s'", s.cfg.Source, len(testable), testable[0].Name)
	}
	return testable, nil
}

func (s *Study) logf(format string, args ...any) {
	if log := s.cfg.Run.Hooks.Log; log != nil {
		log(fmt.Sprintf(format, args...))
	}
}

// Config returns the experiment, for the engine. While some prompts are Unwritten,
// it has placeholders for them, and is good for showing a plan but not for running.
func (s *Study) Config() (engine.Config, error) {
	cfg := s.cfg.Run
	condition := conditions.Condition{Name: record.Guided}
	for _, subject := range s.subjects {
		condition.Components = append(condition.Components, subject.Skill)
	}
	suite, err := s.suite()
	cfg.Tasks = setup.Tasks{Loaded: suite}
	cfg.Guidance = setup.Guidance{Conditions: []conditions.Condition{condition}}
	cfg.Hooks.Guidance, cfg.Hooks.Until = s.shuffled, answered
	return cfg, err
}

// answered ends a run when its skill has fired, unless a judge is to see what follows.
func answered(task record.Task, step transcript.Step) bool {
	judged := slices.ContainsFunc(task.Checks, func(c record.Check) bool { return check.BasisOf(c) == check.ByJudge })
	return !judged && strings.EqualFold(step.Opened, task.Trigger.Skill)
}
