package setup

import (
	"errors"
	"fmt"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// Options are the settings of an experiment, with what no stored Spec can hold.
type Options struct {
	record.Spec

	Loaded *suites.Suite // if set, it is used in place of Suite
	// Conditions, if set, are used in place of those that the Spec asks for. The
	// first is the baseline.
	Conditions []conditions.Condition
	// Replaced is guidance that no condition has, and that must still be removed
	// from the workspaces: the original of a revision that is measured alone.
	Replaced []*skill.Skill
	Fresh    bool // clone and build the target again, not from the cache

	// Dir is the results folder, which is hidden from agents. It is empty for
	// results/<suite>-<time>.
	Dir string
	// Within is the folder of the improvement that the experiment is a stage of.
	Within string
	// Resume continues the experiment that Dir holds.
	Resume bool

	// Log, if set, gets a line for each slow step, finished run and retry. It may be
	// called from several goroutines at once.
	Log func(line string)
}

// Logf formats a line for Log, if that is set.
func (o Options) Logf(format string, args ...any) {
	if o.Log != nil {
		o.Log(fmt.Sprintf(format, args...))
	}
}

// check reports options that contradict each other.
func (o Options) check() error {
	switch {
	case o.NoBuild && o.Build != "":
		return errors.New("--build and --no-build exclude each other")
	case o.AA && o.Placebo:
		return errors.New("--aa and --placebo exclude each other")
	}
	return sandbox.Options{Kind: o.Sandbox, Image: o.Image}.Check()
}

func (o Options) inPrompt() bool { return o.Inject == "prompt" }

// resumedCommits returns the stored target of an experiment that is being resumed,
// and the commit that --baseline-skill stood for. The experiment keeps both, even if
// a branch has moved since. They are zero for a new experiment.
func (o Options) resumedCommits() (target *record.Target, baseline string) {
	if !o.Resume {
		return nil, ""
	}
	e, err := resultdir.Header(o.Dir)
	if err != nil {
		return nil, "" // the engine reports a header that cannot be read
	}
	if e.Spec.BaselineSkill == o.BaselineSkill && len(e.Conditions) > 0 && len(e.Conditions[0].Guidance) > 0 {
		baseline = skill.CommitOf(e.Conditions[0].Guidance[0].Origin)
	}
	return e.Target, baseline
}
