package resultdir

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/record"
)

// migrateFormat1 turns a header of format 1 into one of format 2, in memory. The
// runs are the same in both. Format 1 had no Spec, and kept the command line in
// its place; no other code reads a stored command line.
func (f *Folder) migrateFormat1(e *record.Experiment) {
	from := filepath.Join(f.Dir, filepath.FromSlash(e.From))
	e.Format = 2
	e.Spec = spec.Relocate(spec.MarkPaths(format1Spec(e), from), from, f.Dir)
	e.Concluded = e.Concluded || f.endedAtFormat1Look(e)
	for i, arg := range e.Args {
		// Format 1 stored a variable's value unless it looked like a secret.
		if variable, ok := strings.CutPrefix(arg, "--env="); ok {
			e.Args[i] = "--env=" + secret.WithoutValue(variable)
		}
	}
}

// Format1Fingerprint returns the text by which a release that wrote format 1
// recognised the user's own experiment, or "" if the folder has another format.
func (f *Folder) Format1Fingerprint() string {
	if e, err := readSealed[record.Experiment](f, ExperimentFile); err == nil && e.Format == 1 {
		return strings.Join(e.Args, "\x00")
	}
	return ""
}

// format1Spec reads the command line, which has the form
// [trigger SOURCE | improve] (--name | --name=value)...
func format1Spec(e *record.Experiment) record.Spec {
	s, args := record.Spec{Command: spec.Run}, e.Args
	if len(args) > 0 && (args[0] == spec.Trigger || args[0] == spec.Improve) {
		s.Command, args = args[0], args[1:]
	}
	for _, arg := range args {
		flag, isFlag := strings.CutPrefix(arg, "--")
		if !isFlag {
			s.Trigger.Source = arg
			continue
		}
		name, value, _ := strings.Cut(flag, "=")
		// The header has the parsed values of the flags with a syntax of their own.
		switch {
		case name == "timeout":
			s.Timeout = e.Design.Timeout
		case name == "min-effect":
			s.MinEffect = e.Design.MinEffect
		case name == "price":
			s.Prices = e.Prices
		case name == "runs" && strings.EqualFold(value, "auto"):
			s.Auto = true
		default:
			setFormat1Flag(spec.Field(&s, name), value)
		}
	}
	if s.Auto && s.MaxBlocks == 0 {
		s.MaxBlocks = 100 // the default of format 1, which did not grow with the suite
	}
	return s
}

// setFormat1Flag ignores parse errors, because a value was only stored after its flag had accepted it.
func setFormat1Flag(field any, value string) {
	switch field := field.(type) {
	case *string:
		*field = value
	case *record.Metric:
		*field = record.Metric(value)
	case *[]string:
		*field = append(*field, value)
	case *bool:
		*field = value != "false"
	case *int:
		*field, _ = strconv.Atoi(value)
	case *int64:
		*field, _ = strconv.ParseInt(value, 10, 64)
	case *uint64:
		*field, _ = strconv.ParseUint(strings.TrimPrefix(value, "+"), 10, 64)
	case *float64:
		*field, _ = strconv.ParseFloat(strings.TrimPrefix(value, "$"), 64)
	}
}

// endedAtFormat1Look reports whether --runs auto ended the experiment, which
// format 1 did not record. Today's stopping rule cannot say, since it differs. So
// this looks for the signs of every other ending: a kill leaves runs that the
// header does not list, a failure or Ctrl-C leaves a later attempt or a broken
// block, and a budget must have been set. What remains is an interrupt at the very
// end of a look, and a verdict there is valid, because intervals hold at every look.
func (f *Folder) endedAtFormat1Look(e *record.Experiment) bool {
	if !e.Design.Auto || len(e.Saved) == 0 || len(e.Design.Stops) > 0 || e.Spec.MaxCost > 0 || e.Spec.MaxTokens > 0 {
		return false
	}
	ids, err := f.List(RunsDir)
	if err != nil {
		return false
	}
	type cell struct{ agent, model string }
	runs, blocks := map[cell]int{}, map[cell]int{}
	for _, id := range ids {
		run, err := f.Run(id)
		if err != nil || !slices.Contains(e.Saved, RunPath(id, RunFile)) || awaitsJudge(e, run) {
			return false
		}
		c := cell{run.Agent, run.Model}
		runs[c]++
		blocks[c] = max(blocks[c], run.Block)
	}
	attempts, err := f.List(AttemptsDir)
	for _, name := range attempts {
		if attempt, err := f.Attempt(name); err != nil || !slices.Contains(ids, attempt.ID) {
			return false
		}
	}
	for c, n := range blocks {
		if runs[c] != n*len(e.Conditions) || !isFormat1Look(e, n) {
			return false
		}
	}
	return err == nil && len(blocks) == len(e.Agents)
}

// awaitsJudge reports whether a run's task has a check for the judge, and the header lists no judgement of it.
func awaitsJudge(e *record.Experiment, run *record.Run) bool {
	judged := slices.ContainsFunc(e.Tasks, func(t record.Task) bool {
		return t.Name == run.Task && slices.ContainsFunc(t.Checks, func(c record.Check) bool { return check.BasisOf(c) == check.ByJudge })
	})
	return judged && !slices.Contains(e.Saved, RunPath(run.ID, JudgementFile))
}

// isFormat1Look reports whether format 1 looked at a cell's results after so many
// blocks: after 8, whenever they had grown by 15%, and at the limit. A look from
// before the last raise of --max-blocks does not count, since the user asked for more.
func isFormat1Look(e *record.Experiment, blocks int) bool {
	cells := max(1, len(e.Agents))
	limit := max(1, e.Design.MaxBlocks/cells)
	if earlier := e.Design.Looks; len(earlier) > 0 && blocks <= earlier[len(earlier)-1]/cells {
		return false
	}
	look := 8
	for look < min(blocks, limit) {
		look += max(2, (15*look+50)/100)
	}
	return blocks == limit || blocks == look && look+look/20 < limit
}
