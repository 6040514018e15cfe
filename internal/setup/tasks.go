package setup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/promptset"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/suites"
)

// completeSuite returns the suite that the experiment runs, given the one that the
// user named, which may be nil. It adds the user's prompts and target.
func (o Options) completeSuite(suite *suites.Suite, named [][]*skill.Skill) (_ *suites.Suite, err error) {
	if suite == nil && len(o.Tasks) == 0 && o.Questions == "" {
		if suite, err = o.ownSuite(named); err != nil {
			return nil, err
		}
	}
	target, err := o.target(suite)
	if err != nil {
		return nil, err
	}
	if suite, err = o.withTasks(suite, target, named); err != nil {
		return nil, err
	}
	suite.Target = target
	suite.Bind(asConditions(named))
	return suite, nil
}

// keepOnly drops all but the named tasks from the suite, and returns the names of those it dropped.
func keepOnly(suite *suites.Suite, names []string) (omitted []string, err error) {
	all := slices.Clone(suite.Tasks)
	if err := suite.Only(names); err != nil {
		return nil, err
	}
	for _, task := range all {
		if !slices.ContainsFunc(suite.Tasks, func(kept suites.Task) bool { return kept.Name == task.Name }) {
			omitted = append(omitted, task.Name)
		}
	}
	return omitted, nil
}

// namedSuite returns a copy of the user's suite, or nil if none is named.
func (o Options) namedSuite() (*suites.Suite, error) {
	switch {
	case o.Loaded != nil:
		suite := *o.Loaded
		suite.Tasks, suite.Warnings = slices.Clone(suite.Tasks), slices.Clone(suite.Warnings)
		return &suite, nil
	case o.Suite != "":
		return suites.Load(o.Suite)
	}
	return nil, nil
}

// target returns the suite's target, with the user's settings in place of its own.
// The suite may be nil, and the result is nil if neither names a target.
func (o Options) target(suite *suites.Suite) (*suites.Target, error) {
	var own suites.Target
	if suite != nil && suite.Target != nil {
		own = *suite.Target
	}
	if _, err := os.Stat(o.Repo); err == nil {
		if o.Repo, err = filepath.Abs(o.Repo); err != nil {
			return nil, err
		}
	}
	target := suites.Target{
		Repo:  cmp.Or(o.Repo, own.Repo),
		Ref:   cmp.Or(o.Branch, own.Ref),
		Build: cmp.Or(o.Build, own.Build),
		Bin:   cmp.Or(o.TargetBin, own.Bin),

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

// withTasks returns a suite of the user's prompts if there are any, else the given
// suite, else one with a general task about the target.
func (o Options) withTasks(suite *suites.Suite, target *suites.Target, named [][]*skill.Skill) (*suites.Suite, error) {
	prompts, err := o.prompts()
	switch {
	case err != nil:
		return nil, err
	case len(prompts) > 0 && suite != nil:
		own := suites.FromPrompts(suite.Name, prompts)
		own.Warnings = []string{fmt.Sprintf("--task and --questions take the place of the %s of suite %s", prose.Count(len(suite.Tasks), "task"), suite.Name)}
		return own, nil
	case len(prompts) > 0:
		return suites.FromPrompts(defaultName(target, named), prompts), nil
	case suite != nil:
		return suite, nil
	case target != nil:
		return generalSuite(defaultName(target, named)), nil
	case len(named) > 0:
		return nil, fmt.Errorf("%s has no evals; give it tasks with --task, --questions or --suite ('bench init' writes a suite)",
			o.Skills[0])
	}
	return nil, errors.New("nothing to run; name a --suite, a --skill or a --repo, or try: bench --suite demo --agent demo")
}

func (o Options) prompts() ([]string, error) {
	if slices.ContainsFunc(o.Tasks, func(prompt string) bool { return strings.TrimSpace(prompt) == "" }) {
		return nil, errors.New("--task is empty; give it the prompt")
	}
	if o.Questions == "" {
		return o.Tasks, nil
	}
	questions, err := promptset.ReadQuestions(o.Questions)
	if err != nil {
		return nil, fmt.Errorf("--questions: %w", err)
	}
	return slices.Concat(o.Tasks, questions), nil
}

// defaultName names an experiment that has no suite.
func defaultName(target *suites.Target, named [][]*skill.Skill) string {
	switch {
	case target != nil:
		return strings.TrimSuffix(filepath.Base(cmp.Or(target.Bin, target.Repo)), ".git")
	case len(named) > 0:
		return named[0][0].Name
	}
	return "tasks"
}

// generalSuite makes a suite for a repository that has none: one task, not graded. Its
// prompt is left empty until the build has shown whether there is a program.
func generalSuite(name string) *suites.Suite {
	suite := suites.FromPrompts(path.Base(filetree.Slash(name)), []string{""})
	suite.Tasks[0].Name = generalTask
	return suite
}

const generalTask = "general"

// completeGeneralTask gives the task of a generalSuite its prompt, which is about using the
// target's program. With no program, it is about the repository.
func completeGeneralTask(suite *suites.Suite, target *workspace.Target) {
	if target == nil || len(suite.Tasks) != 1 || suite.Tasks[0].Name != generalTask || suite.Tasks[0].Prompt != "" {
		return
	}
	prompt := "Work out what this project is for and how it is used. Try three of its most useful features, and report what you ran and what came of it."
	if target.Bin != "" {
		prompt = fmt.Sprintf("The program %s is on PATH. Use it to do three different, typical jobs on the files in this folder. "+
			"Run each command, and report it with what it printed.", path.Base(filetree.Slash(target.Bin)))
	}
	suite.Tasks[0].Prompt = prompt
	suite.Origin.Hash = suites.FromPrompts(suite.Name, []string{prompt}).Origin.Hash
}
