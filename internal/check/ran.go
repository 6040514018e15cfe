package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/action"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/record"
)

// ranKind asks that a program ran with certain arguments, and succeeded.
var ranKind = kind{
	key:      "ran",
	field:    func(c record.Check) any { return c.Ran },
	subject:  func(c record.Check) string { return c.Ran.Program + " " + strings.Join(c.Ran.Flags, " ") },
	validate: validateRan,
	watch:    watchRan,
	wants:    func(c record.Check) []string { return literals(c.Ran.Output) },
	needs: func(c record.Check, s skillFiles) bool {
		elsewhere := func(program string) bool { return !s.hasProgram(program) }
		return !slices.ContainsFunc(strings.Split(c.Ran.Program, "|"), elsewhere) || mustName(c.Ran.Args, s.hasCommand)
	},
}

func validateRan(c *record.Check) error {
	if err := validateRegexps(c.Ran.Args, c.Ran.Output); err != nil {
		return err
	}
	if c.Ran.Program == "" || strings.ContainsAny(c.Ran.Program, " \t") {
		return errors.New("ran needs a program, which is one word; a subcommand goes in args")
	}
	for _, flag := range c.Ran.Flags {
		if !strings.HasPrefix(flag, "-") {
			return fmt.Errorf("%q is not a flag; write a value with its flag, as in \"-e|--extension rs\", or match it with args", flag)
		}
	}
	return nil
}

func watchRan(c record.Check, scored bool) watcher {
	ran, output := c.Ran, validRegexp("", c.Ran.Output)
	isWanted := callMatcher(ran)
	command := strings.Join(slices.Concat([]string{ran.Program}, ran.Flags, []string{ran.Args}), " ")
	w := &firstMatch{missing: "no call of " + evidence.Quote(command)}
	w.match = func(s Step) string {
		if s.excluded(scored) {
			return ""
		}
		for _, call := range s.CallsWhere(isWanted) {
			switch {
			case scored && call.ReadsGuidance:
			case !call.OK:
				w.missing = s.Describe() + " did not succeed"
			case output == nil:
				return s.Describe()
			default:
				if line := findLine(output, s.output(scored)); line != "" {
					return s.Describe() + " printed " + line
				}
				w.missing = s.Describe() + " printed nothing that matches " + evidence.Quote(ran.Output)
			}
		}
		return ""
	}
	return w
}

// callMatcher returns a test of whether a call has the program, flags and arguments of ran.
func callMatcher(ran *record.Ran) func(*action.Call) bool {
	args, valued := validRegexp("", ran.Args), ran.Valued
	for _, flag := range ran.Flags {
		valued += shell.ValuedLetters(flag)
	}
	return func(c *action.Call) bool {
		lacks := func(flag string) bool { return !c.Has(flag, valued) }
		return c.Is(ran.Program) && !c.AsksHelp && !slices.ContainsFunc(ran.Flags, lacks) &&
			(args == nil || args.MatchString(strings.Join(c.Args, " ")))
	}
}
