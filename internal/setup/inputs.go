package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/suites"
)

// Inputs are what the options name, read and checked. Nothing has been built yet.
type Inputs struct {
	Suite *suites.Suite // with the user's prompts and target, and only the chosen tasks
	// Omitted names the suite's tasks that --only leaves out.
	Omitted []string
	// Warnings are what the user should know before spending money. They may repeat.
	Warnings []string
	// Granted has the variables that the user passes on, as NAME=value.
	Granted []string

	options      Options
	named        [][]*skill.Skill       // the guidance at each source that the user or the suite names
	environments map[string]environment // by task name
}

// Load reads the suite, the guidance and the granted variables. It builds
// nothing, so a typing slip is reported at once.
func Load(ctx context.Context, o Options) (*Inputs, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	suite, err := o.namedSuite()
	if err != nil {
		return nil, err
	}
	named, err := o.findGuidance(ctx, suite)
	if err != nil {
		return nil, err
	}
	if suite, err = o.completeSuite(suite, named); err != nil {
		return nil, err
	}
	omitted, err := keepOnly(suite, o.Only)
	if err != nil {
		return nil, err
	}
	granted, err := grant(o.Env)
	if err != nil {
		return nil, err
	}
	in := &Inputs{
		Suite: suite, Omitted: omitted, Warnings: slices.Concat(suite.Warnings, notGranted(suite.Tasks, granted)),
		options: o, named: named, Granted: granted, environments: map[string]environment{},
	}
	for _, task := range suite.Tasks {
		in.environments[task.Name] = in.suiteEnvironment() // no suite format gives a task its own
	}
	return in, nil
}

// grant returns the variables that the user passes on, as NAME=value. An entry
// with no value takes that of bench's own environment.
func grant(entries []string) ([]string, error) {
	var granted []string
	for _, entry := range entries {
		name, value, given := strings.Cut(entry, "=")
		if !given {
			value, given = os.LookupEnv(name)
		}
		if !given || name == "" {
			return nil, fmt.Errorf("--env %s: no such variable is set; set it, or write --env NAME=value", name)
		}
		granted = append(granted, name+"="+value)
	}
	return granted, nil
}

// notGranted warns of each variable that a task asks for and does not get. A suite
// may be someone else's, so asking for a variable is never enough to read it.
func notGranted(tasks []suites.Task, granted []string) []string {
	var warnings []string
	for _, task := range tasks {
		for _, name := range task.NeedEnv {
			warning := fmt.Sprintf("the suite asks for the variable %s and does not get it; grant it with --env %s", name, name)
			isGranted := slices.ContainsFunc(granted, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
			if !isGranted && !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings
}

// OpenSandbox opens the sandbox of the suite's own environment. The caller closes it.
func (in *Inputs) OpenSandbox(ctx context.Context) (*sandbox.Sandbox, error) {
	return in.openSandbox(ctx, in.options.Image)
}

func (in *Inputs) openSandbox(ctx context.Context, image string) (*sandbox.Sandbox, error) {
	hide := in.hiddenPaths()
	for _, env := range in.distinctEnvironments() {
		// An agent works in a copy. The original still has the guidance and the answers.
		if path, local := gitrepo.LocalPath(env.Target.Repo); local && env.hasTarget() {
			hide = append(hide, path)
		}
	}
	return sandbox.Open(ctx, sandbox.Options{Kind: in.options.Sandbox, Image: image, Hide: hide})
}

// OnlyDemo reports whether the inputs are the built-in demo suite with nothing of
// the user's added, so that setting up runs only bench's own code.
func (in *Inputs) OnlyDemo() bool {
	const demoSuite = "demo"
	o := in.options
	return in.Suite.Origin.Source == demoSuite && !in.Suite.Origin.Local &&
		cmp.Or(o.Repo, o.Branch, o.Build, o.TargetBin, o.Questions, o.GuideCmd, o.BaselineSkill) == "" &&
		len(o.Tasks) == 0 && len(o.Skills) == 0 && o.Conditions == nil
}

// hiddenPaths lists the host paths that no agent may see: the results, the suite,
// the tasks' own folders and the sources of the guidance.
func (in *Inputs) hiddenPaths() []string {
	paths := []string{cmp.Or(in.options.Within, in.options.Dir, resultdir.DefaultParent)}
	if in.Suite.Origin.Local {
		paths = append(paths, in.Suite.Origin.Source)
	}
	for _, task := range in.Suite.Tasks {
		if task.Case != "" {
			paths = append(paths, task.Case)
		}
	}
	for _, c := range slices.Concat(asConditions(in.named), in.options.Conditions) {
		for _, component := range c.Components {
			if g := component.Guidance(); g.Local {
				paths = append(paths, g.Source)
			}
		}
	}
	for _, s := range in.options.Replaced {
		if s.Origin.Local {
			paths = append(paths, s.Origin.Source)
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

// Named returns all the guidance that the user or the suite names.
func (in *Inputs) Named() []*skill.Skill { return slices.Concat(in.named...) }
