package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/checksum"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// resume checks that the folder holds this very experiment, and loads its runs.
func (p *Plan) resume() error {
	old, err := resultdir.Header(p.Dir)
	if err != nil {
		return err
	}
	if p.earlier, err = load(p.Dir); err != nil {
		return err
	}
	if err := p.checkSame(old); err != nil {
		return err
	}
	e := p.Experiment
	before, now := cmp.Or(old.Design.Runs, old.Design.MaxBlocks), cmp.Or(e.Design.Runs, e.Design.MaxBlocks)
	if now < before {
		return fmt.Errorf("cannot resume %s with fewer runs than the %d it was planned for: a size chosen after the results would bias them", p.Dir, before)
	}
	for _, run := range slices.Concat(p.earlier.Runs, p.earlier.Attempts) {
		measure.AddCost(e, run)
	}
	for _, problem := range p.earlier.Problems {
		if problem.Kind == replay.Damaged {
			return fmt.Errorf("cannot resume %s, which is damaged: %s", p.Dir, problem)
		}
	}
	e.ID, e.Created, e.Saved, e.Design.Looks = old.ID, old.Created, old.Saved, old.Design.Looks
	e.Design.Stops = old.Design.Stops
	if now > before && slices.ContainsFunc(p.earlier.Runs, (*record.Run).Counts) {
		e.Design.Looks = append(e.Design.Looks, before)
	}
	return nil
}

// checkSame returns an error if the earlier runs could not be pooled with new ones.
func (p *Plan) checkSame(old *record.Experiment) error {
	e := p.Experiment
	changed := differences(old, e)
	// A judge that has decided nothing may be replaced, so that a mistyped name wastes no run.
	if old.Judge != e.Judge && slices.ContainsFunc(p.earlier.Runs, hasRuling) {
		changed = append(changed, "the judge")
	}
	// Likewise, a variable may be corrected until some run counts.
	if slices.ContainsFunc(p.earlier.Runs, (*record.Run).Counts) {
		variables, err := p.changedVariables(old)
		if err != nil {
			return err
		}
		changed = append(changed, variables...)
	}
	if len(changed) == 0 {
		return nil
	}
	remedy := "undo that"
	if t := old.Target; t != nil && e.Target != nil && t.Commit != e.Target.Commit && !strings.HasSuffix(t.Commit, gitrepo.FolderMark) {
		remedy += " (the target was at --branch " + t.Commit + ")"
	}
	return fmt.Errorf("cannot resume %s: %s changed since it began; %s, or start anew without --resume",
		p.Dir, strings.Join(changed, " and "), remedy)
}

// changedVariables returns the --env flags that differ from those of the earlier
// runs, and warns of any that cannot be compared.
func (p *Plan) changedVariables(old *record.Experiment) (flags []string, err error) {
	if old.EnvKey == "" {
		// A header that was migrated has no digests, but its Spec may have some of the values.
		withValue := slices.DeleteFunc(slices.Clone(old.Spec.Env), func(entry string) bool { return !strings.Contains(entry, "=") })
		if err := spec.DigestEnv(old, withValue); err != nil {
			return nil, err
		}
	}
	changed, unknown := spec.CompareEnv(old, p.Experiment)
	for _, name := range unknown {
		p.warn("the earlier runs were made on another machine or by an older bench, so a change in --env " + name +
			" would go unnoticed; make sure that it has the same value")
	}
	for _, name := range changed {
		flags = append(flags, "--env "+name)
	}
	return flags, nil
}

// hasRuling reports whether a judge has decided any criterion on the run.
func hasRuling(run *record.Run) bool {
	j := run.Judgement
	return j != nil && len(j.Replies) > 0 && slices.ContainsFunc(j.Checks, func(c record.CheckResult) bool { return c.Score != nil })
}

// differences names, in the user's terms, what differs between two headers and must not.
func differences(old, now *record.Experiment) []string {
	var changed []string
	before := identity(old)
	for i, part := range identity(now) {
		if part != before[i] {
			changed = append(changed, part.Name)
		}
	}
	if fmt.Sprint(old.Shard) != fmt.Sprint(now.Shard) {
		changed = append(changed, "--shard")
	}
	// A price may be added but not changed, because finished runs keep the cost that it gave them.
	for model, price := range old.Prices {
		if now.Prices[model] != price {
			return append(changed, "--price")
		}
	}
	return changed
}

// A part is one of the things that make two experiments the same.
type part struct{ Name, Hash string }

// identity returns what two sets of runs must share in order to be pooled. Its hash
// is the experiment's ID. It leaves out paths, which differ between machines; the
// number of runs, which may grow; the judge, which may be corrected; and the agents'
// versions, since agents update themselves and the audit reports that.
func identity(e *record.Experiment) []part {
	var target record.Target
	if e.Target != nil {
		target = record.Target{Commit: e.Target.Commit, Build: e.Target.Build, Bin: e.Target.Bin}
	}
	var guidance, cells []string
	for _, c := range e.Conditions {
		guidance = append(guidance, c.Name)
		for _, g := range c.Guidance {
			guidance = append(guidance, fmt.Sprint(g.Kind, " ", g.Name, " ", g.Hash, " ", g.InPrompt))
		}
	}
	for _, a := range e.Agents {
		cells = append(cells, a.Name, a.Model, a.Command)
	}
	d := e.Design
	return []part{
		{"the kind of experiment", string(e.Kind)},
		{"the suite", e.Suite.Hash + hashOf(withoutGuards(e.Tasks))},
		{"the guidance", hashOf(guidance)},
		{"the target", hashOf(target)},
		{"the agent or model", hashOf(cells)},
		{"--seed", fmt.Sprint(d.Seed)},
		{"--runs auto", fmt.Sprint(d.Auto)},
		{"--primary", string(d.Primary)},
		{"--min-effect", fmt.Sprint(d.MinEffect)},
		{"--timeout", fmt.Sprint(d.Timeout)},
	}
}

// withoutGuards returns the tasks with no check marked as a guard. bench sets that mark
// on some criteria itself, and an experiment that an earlier release began lacks it.
func withoutGuards(tasks []record.Task) []record.Task {
	tasks = slices.Clone(tasks)
	for i := range tasks {
		tasks[i].Checks = slices.Clone(tasks[i].Checks)
		for j := range tasks[i].Checks {
			tasks[i].Checks[j].Guard = false
		}
	}
	return tasks
}

func hashOf[T []part | []string | []record.Task | record.Target](v T) string {
	data, _ := json.Marshal(v) // these types always encode
	return checksum.Of(data)
}
