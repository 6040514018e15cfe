package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/suites"
)

// loadSuite settles the tasks and the target, and finds the named guidance.
func (p *Plan) loadSuite(ctx context.Context) error {
	suite, err := p.namedSuite()
	if err != nil {
		return err
	}
	if err := p.findGuidance(ctx, suite); err != nil {
		return err
	}
	if t := p.cfg.Tasks; suite == nil && len(t.Prompts) == 0 && t.Questions == "" {
		if suite, err = p.ownSuite(); err != nil {
			return err
		}
	}
	target, err := p.cfg.Target.over(suite)
	if err != nil {
		return err
	}
	if suite, err = p.withTasks(suite, target); err != nil {
		return err
	}
	suite.Target = target
	suite.Bind(p.named)
	p.suite = suite
	p.Warnings = append(p.Warnings, suite.Warnings...)
	all := slices.Clone(suite.Tasks)
	if err := suite.Only(p.cfg.Tasks.Only); err != nil {
		return err
	}
	if p.cfg.Output.Within != "" {
		return nil // improve splits the suite by design, and its result is for the held-out tasks
	}
	for _, task := range all {
		if !slices.ContainsFunc(suite.Tasks, func(kept suites.Task) bool { return kept.Name == task.Name }) {
			p.omitted = append(p.omitted, task.Name)
		}
	}
	return nil
}

// namedSuite returns a copy of the user's suite, or nil if none is named.
func (p *Plan) namedSuite() (*suites.Suite, error) {
	switch t := p.cfg.Tasks; {
	case t.Loaded != nil:
		suite := *t.Loaded
		suite.Tasks, suite.Warnings = slices.Clone(suite.Tasks), slices.Clone(suite.Warnings)
		return &suite, nil
	case t.Suite != "":
		return suites.Load(t.Suite)
	}
	return nil, nil
}

// over returns the suite's target with t's settings in place of its own.
func (t Target) over(suite *suites.Suite) (*suites.Target, error) {
	var own suites.Target
	if suite != nil && suite.Target != nil {
		own = *suite.Target
	}
	if _, err := os.Stat(t.Repo); err == nil {
		if t.Repo, err = filepath.Abs(t.Repo); err != nil {
			return nil, err
		}
	}
	target := suites.Target{
		Repo:  cmp.Or(t.Repo, own.Repo),
		Ref:   cmp.Or(t.Ref, own.Ref),
		Build: cmp.Or(t.Build, own.Build),
		Bin:   cmp.Or(t.Bin, own.Bin),

		NoSubmodules: own.NoSubmodules,
	}
	switch {
	case target == suites.Target{}:
		return nil, nil
	case target.Repo == "":
		return nil, errors.New("--branch, --build and --target-bin need a target; name one with --repo")
	}
	return &target, nil
}

// withTasks gives the suite the user's prompts, or makes one if there is none.
func (p *Plan) withTasks(suite *suites.Suite, target *suites.Target) (*suites.Suite, error) {
	prompts, err := p.cfg.Tasks.prompts()
	switch {
	case err != nil:
		return nil, err
	case len(prompts) > 0 && suite != nil:
		own := suites.FromPrompts(suite.Name, prompts)
		own.Warnings = []string{fmt.Sprintf("--task and --questions take the place of the %s of suite %s", prose.Count(len(suite.Tasks), "task"), suite.Name)}
		return own, nil
	case len(prompts) > 0:
		return suites.FromPrompts(p.subject(target), prompts), nil
	case suite != nil:
		return suite, nil
	case target != nil:
		return suites.General(p.subject(target)), nil
	case len(p.named) > 0:
		return nil, fmt.Errorf("%s has no evals; give it tasks with --task, --questions or --suite ('bench init' writes a suite)",
			p.cfg.Guidance.Skills[0])
	}
	return nil, errors.New("nothing to run; name a --suite, a --skill or a --repo, or try: bench --suite demo --agent demo")
}

func (t Tasks) prompts() ([]string, error) {
	if slices.ContainsFunc(t.Prompts, func(prompt string) bool { return strings.TrimSpace(prompt) == "" }) {
		return nil, errors.New("--task is empty; give it the prompt")
	}
	if t.Questions == "" {
		return t.Prompts, nil
	}
	questions, err := suites.ReadQuestions(t.Questions)
	if err != nil {
		return nil, fmt.Errorf("--questions: %w", err)
	}
	return slices.Concat(t.Prompts, questions), nil
}

// subject names an experiment that has no suite.
func (p *Plan) subject(target *suites.Target) string {
	switch {
	case target != nil:
		return strings.TrimSuffix(filepath.Base(cmp.Or(target.Bin, target.Repo)), ".git")
	case len(p.named) > 0:
		return p.named[0][0].Name
	}
	return "tasks"
}

// hidden lists the host paths that no agent may see, wherever they lie.
func (p *Plan) hidden() []string {
	paths := []string{cmp.Or(p.cfg.Output.Within, p.cfg.Output.Dir, resultsDir)}
	if p.suite.Origin.Local {
		paths = append(paths, p.suite.Origin.Source)
	}
	for _, task := range p.suite.Tasks {
		if task.Case != "" {
			paths = append(paths, task.Case)
		}
	}
	guidance := slices.Concat(p.named...)
	for _, c := range p.cfg.Guidance.Conditions {
		guidance = append(guidance, c.Guidance...)
	}
	for _, skill := range guidance {
		if skill.Origin.Local {
			paths = append(paths, skill.Origin.Source)
		}
	}
	for i, path := range paths {
		if abs, err := filepath.Abs(path); err == nil {
			paths[i] = abs
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
