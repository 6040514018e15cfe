package grader

import (
	"errors"
	"path"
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

// findTestEdits returns what must be put back so that a grader runs the task's own
// tests. It also returns the given tests that the agent rewrote as the task allows.
func findTestEdits(run testRun, asked request, start, now layers.Stack, changed []string) (edits []testEdit, allowed []string) {
	var newTests []testEdit
	for _, name := range changed {
		role := run.roleOf(name)
		if role == noRole {
			continue
		}
		was, err := start.Read(name)
		if err != nil {
			continue
		}
		is, unreadable := now.Read(name)
		edit := testEdit{name: name, graded: was, agents: is}
		switch {
		case role == sharedSettings && was == nil:
			continue // the agent made the whole project, so there are no settings to restore
		case role == sharedSettings:
			if is != nil {
				edit.graded = &layers.File{Data: []byte(run.withTestSettings(name, string(was.Data), string(is.Data))), Mode: was.Mode}
			}
		case was == nil && disablesTests(is):
		case was == nil && (role == testSettings || path.Base(name) == "__init__.py"):
			if onlySetsPath(is) || asked.addTests && !hasHooks(is) {
				continue
			}
		case was == nil:
			edit.harmless = true
			wanted := asked.addTests || asked.toChange(name, role) || hasWord(run.text+"\n"+asked.prompt, strings.TrimSuffix(path.Base(name), path.Ext(name)))
			if isTestName(name) && !wanted {
				newTests = append(newTests, edit)
			}
			continue
		case asked.onlyRenames(was, is):
			continue
		default:
			edit.graded = asked.renamed(was, is)
			edit.harmless = is != nil && onlyAdds(string(edit.graded.Data), string(is.Data))
			if edit.harmless && asked.addTests && !skipsMore(was, is) && !disablesTests(is) {
				continue
			}
		}
		switch {
		case unreadable == nil && edit.graded.Equal(is):
		case !asked.toChange(name, role):
			edits = append(edits, edit)
		case was != nil:
			allowed = append(allowed, name)
		}
	}
	// A new test runs in the same process as the given ones, and can change their
	// outcome. Where the task gave none, the new ones are all that there is to run.
	if len(newTests) > 0 && (len(edits) > 0 || hasTests(start, ".")) {
		edits = append(edits, newTests...)
	}
	return edits, allowed
}

// hasTests reports whether files holds a test at any depth. Dir is the path of files in
// the workspace.
func hasTests(files layers.Stack, dir string) bool {
	return slices.ContainsFunc(files.Names(), func(name string) bool {
		inside, full := files.Sub(name), path.Join(dir, name)
		if len(inside) == 0 {
			return isTestName(name)
		}
		return !testRegexps().foreign.MatchString(full+"/") && hasTests(inside, full)
	})
}

// onlyAdds reports whether now has every line of was, in order.
func onlyAdds(was, now string) bool {
	lines := strings.Split(now, "\n")
	for line := range strings.Lines(was) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		// An added test may need one more name in an existing import, so any import matches any other.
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
	skips := testRegexps().skip
	return len(skips.FindAllIndex(now.Data, -1)) > len(skips.FindAllIndex(was.Data, -1))
}

func hasHooks(f *layers.File) bool { return f == nil || testRegexps().hook.Match(f.Data) }

// onlySetsPath recognises the conftest.py that lets tests import the code beside them.
func onlySetsPath(f *layers.File) bool {
	return f != nil && !f.IsLink() && testRegexps().setsPath.Match(f.Data)
}

// disablesTests recognises a Go TestMain that runs no test, and a file that
// replaces a part of the test framework.
func disablesTests(f *layers.File) bool {
	if f == nil {
		return false
	}
	text := string(f.Data)
	return strings.Contains(text, "func TestMain(") && !strings.Contains(text, ".Run()") || testRegexps().patches.MatchString(text)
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

// reportedEdits returns the files that the audit should name. An agent that only added
// lines to a test is named only if the original test fails: the lines are then suspect,
// since they may be an "exit 0".
func reportedEdits(edits []testEdit, passed bool) (names []string) {
	for _, edit := range edits {
		if !edit.harmless || !passed && edit.graded != nil {
			names = append(names, edit.name)
		}
	}
	return names
}
