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
	"github.com/bench/bench/internal/agent/demo"
	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/engine"
	"github.com/bench/bench/internal/model"
	"github.com/bench/bench/internal/promptset"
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

// A Study is the skills under test with their prompts and rivals.
type Study struct {
	cfg      engine.Config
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
func Load(ctx context.Context, cfg engine.Config) (*Study, error) {
	if err := checkFlags(cfg.Spec); err != nil {
		return nil, err
	}
	setDefaults(&cfg)
	s := &Study{cfg: cfg}
	if !cfg.Trigger.NoJudge && cfg.Judge == "" && cfg.AgentCmd != "" {
		if _, err := agents.Installed(); err != nil {
			s.cfg.Trigger.NoJudge = true
			s.cfg.Logf("Compliance is not rated: no --judge was named, and no agent CLI is installed.")
		}
	}
	found, err := s.findSkills(ctx)
	if err != nil {
		return nil, err
	}
	for _, skill := range found {
		subject, err := findPrompts(skill, cfg.Trigger.Prompts)
		if err != nil {
			return nil, err
		}
		s.subjects = append(s.subjects, subject)
	}
	s.rivals = rivalsOf(ctx, cfg.Trigger.Source, found)
	s.cfg.Logf("%s", s.rivalsNote())
	return s, nil
}

func checkFlags(c record.Spec) error {
	switch {
	case c.Trigger.Source == "":
		return errors.New("name the SOURCE of the skill, as in: bench trigger ./my-skill")
	case c.Auto:
		return errors.New("--runs auto is for comparisons; give bench trigger a number")
	case c.Trigger.Count < 0 || c.Trigger.Count > maxCount:
		return fmt.Errorf("--count must be from 1 to %d", maxCount)
	case c.Trigger.NoJudge && c.Judge != "":
		return errors.New("--judge and --no-judge exclude each other")
	}
	return nil
}

func setDefaults(c *engine.Config) {
	c.Trigger.Count = cmp.Or(c.Trigger.Count, DefaultCount)
	c.Runs, c.Timeout = cmp.Or(c.Runs, defaultRuns), cmp.Or(c.Timeout, DefaultTimeout)
	if len(c.Agents)+len(c.CustomAgents) == 0 && c.AgentCmd == "" && slices.ContainsFunc(c.Models, model.Named) {
		c.Agents = []string{api.Name}
	}
	// The demo agent is meant to be free, so it gets no judge unless the user names one.
	c.Trigger.NoJudge = c.Trigger.NoJudge || c.Judge == "" && slices.Equal(c.Agents, []string{demo.Name})
}

func (s *Study) findSkills(ctx context.Context) ([]*skill.Skill, error) {
	found, err := skill.Find(ctx, s.cfg.Trigger.Source)
	if err != nil {
		return nil, err
	}
	var testable []*skill.Skill
	for _, skill := range found {
		switch {
		case !skill.Properties().Listed:
			return nil, fmt.Errorf("%s is a rules file, which is always in the agent's context; only a skill can fire", s.cfg.Trigger.Source)
		case skill.Manual && len(found) == 1:
			return nil, fmt.Errorf("%s has disable-model-invocation: true, so it never fires by itself", skill.Name)
		case skill.Manual:
			s.cfg.Logf("%s is left out: it has disable-model-invocation: true.", skill.Name)
		default:
			testable = append(testable, skill)
		}
	}
	if len(testable) == 0 {
		return nil, fmt.Errorf("no skill in %s can fire by itself", s.cfg.Trigger.Source)
	} else if len(testable) > 1 && s.cfg.Trigger.Prompts != "" {
		return nil, fmt.Errorf("--prompts is for one skill, and %s holds %d; pick one, as in '%[1]s#%[3]s'", s.cfg.Trigger.Source, len(testable), testable[0].Name)
	}
	return testable, nil
}

// Config returns the experiment, for the engine. While some prompts are Unwritten,
// it has placeholders for them, and is good for showing a plan but not for running.
func (s *Study) Config() (engine.Config, error) {
	cfg := s.cfg
	condition := conditions.Condition{Name: record.Guided}
	for _, subject := range s.subjects {
		condition.Components = append(condition.Components, subject.Skill)
	}
	suite, err := s.suite()
	cfg.Loaded, cfg.Conditions = suite, []conditions.Condition{condition}
	cfg.Hooks.Guidance, cfg.Hooks.Until = s.shuffled, answered
	return cfg, err
}

// answered ends a run when its skill has fired, unless a judge is to see what follows.
func answered(task record.Task, step transcript.Step) bool {
	judged := slices.ContainsFunc(task.Checks, func(c record.Check) bool { return check.BasisOf(c) == check.ByJudge })
	return !judged && strings.EqualFold(step.Opened, task.Trigger.Skill)
}
