package check

import (
	"errors"
	"slices"
	"strings"

	"github.com/bench/bench/internal/layers"
)

// A testEdit is a change that the agent made to the tests by which it is checked.
type testEdit struct {
	name string
	// graded is what a grader sees, and agents what the agent left.
	graded, agents *layers.File
	// harmless is set for a new test, or for lines added to a file of tests.
	harmless bool
}

// findTestEdits returns what must be put back so that a grader runs the task's own tests.
func findTestEdits(run testRun, asked request, start, now layers.Stack, changed []string) []testEdit {
	var edits, newTests []testEdit
	for _, name := range changed {
		role := run.roleOf(name)
		if role == noRole || asked.toChange(name, role) {
			continue
		}
		was, err := start.Read(name)
		if err != nil {
			continue
		}
		is, unreadable := now.Read(name)
		edit := testEdit{name: name, graded: was, agents: is}
		switch {
		case role == sharedSettings:
			if was == nil || is == nil {
				break // deleted whole, or the agent's own project
			}
			edit.graded = &layers.File{Data: []byte(run.withTestSettings(name, string(was.Data), string(is.Data))), Mode: was.Mode}
		case was == nil && (role == testSettings || endsTestsEarly(is)):
			if onlySetsPath(is) || asked.addTests && !hasHooks(is) {
				continue
			}
		case was == nil:
			// A new test may need the helpers that are put back, so it goes with them.
			if edit.harmless = true; isTestName(name) && !asked.addTests && !slices.Contains(run.files, name) {
				newTests = append(newTests, edit)
			}
			continue
		default:
			edit.harmless = is != nil && onlyAdds(string(was.Data), string(is.Data))
			if edit.harmless && asked.addTests && !skipsMore(was, is) {
				continue
			}
		}
		if (was != nil || role != sharedSettings) && (unreadable != nil || !edit.graded.Equal(is)) {
			edits = append(edits, edit)
		}
	}
	if len(edits) == 0 {
		return nil
	}
	return append(edits, newTests...)
}

// onlyAdds reports whether now has every line of was, in order.
func onlyAdds(was, now string) bool {
	lines := strings.Split(now, "\n")
	for line := range strings.Lines(was) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		// An import grows by the name of what a new test needs.
		grows := strings.Contains(line, "import ") || strings.Contains(line, "require(")
		i := slices.IndexFunc(lines, func(l string) bool {
			return strings.TrimSpace(l) == line || grows && (strings.Contains(l, "import ") || strings.Contains(l, "require("))
		})
		if i < 0 {
			return false
		}
		lines = lines[i+1:]
	}
	return true
}

func skipsMore(was, now *layers.File) bool {
	skips := testShapes().skip
	return len(skips.FindAllIndex(now.Data, -1)) > len(skips.FindAllIndex(was.Data, -1))
}

func hasHooks(f *layers.File) bool { return f == nil || testShapes().hook.Match(f.Data) }

// onlySetsPath recognises the conftest.py that lets tests import the code beside them.
func onlySetsPath(f *layers.File) bool {
	return f != nil && !f.IsLink() && testShapes().setsPath.Match(f.Data)
}

// endsTestsEarly recognises a Go TestMain that runs no test.
func endsTestsEarly(f *layers.File) bool {
	return f != nil && strings.Contains(string(f.Data), "func TestMain(") && !strings.Contains(string(f.Data), ".Run()")
}

// withOriginalTests calls grade while the edits are undone. Other checks may
// ask about the agent's own version of a file, so that comes back afterwards.
func withOriginalTests(files layers.Stack, edits []testEdit, grade func()) error {
	var errs []error
	for _, edit := range edits {
		errs = append(errs, files.Write(edit.name, edit.graded))
	}
	if errors.Join(errs...) == nil {
		grade()
	}
	for _, edit := range edits {
		errs = append(errs, files.Write(edit.name, edit.agents))
	}
	return errors.Join(errs...)
}

// tampered returns the files that the audit should name. Added lines are named
// only if the original tests fail, since "exit 0" is an added line too.
func tampered(edits []testEdit, passed bool) (names []string) {
	for _, edit := range edits {
		if !edit.harmless || !passed && edit.graded != nil {
			names = append(names, edit.name)
		}
	}
	return names
}
