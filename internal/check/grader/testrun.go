package grader

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/shell"
)

// A testRun says which files of the workspace a grader uses as its tests.
type testRun struct {
	files    []string          // the tests that it starts, and the results that it expects, by name
	folders  []string          // the folders of tests that hold the scripts which it starts
	text     string            // all that was read of the grader
	scripts  map[string]source // what it runs of the workspace, by file
	runner   bool              // it starts a test runner, which reads its settings
	collects bool              // that runner looks for tests in the workspace, not under $CASE
	targets  []string          // the make targets and package.json scripts that it runs
}

// A role is what a file is to a test run.
type role int

const (
	noRole role = iota
	testFile
	testSettings
	sharedSettings // such as package.json, of which only a part is about tests
)

type testPatterns struct {
	runner, name, folder, checker, expected, settings, foreign, section, skip, hook, setsPath *regexp.Regexp
	makeVariable, testTarget, word, patches                                                   *regexp.Regexp
}

var testRegexps = sync.OnceValue(func() testPatterns {
	// Only these languages call a test a spec. Elsewhere, spec_parser.py or api.spec.yaml is the work.
	const specLanguage = `(?:rb|[cm]?[jt]sx?|coffee|lua|cr|sh)$`
	return testPatterns{
		testTarget: regexp.MustCompile(`(?:^|[_.-])(?:tests?|check|unit|unittests?|integration|e2e)(?:[_-]|$)`),
		word:       regexp.MustCompile(`[\w./-]+`),
		patches:    regexp.MustCompile(`(?m)^\s*(?:(?:unittest|TestCase|_?pytest|assert|expect)\.[\w.]+\s*=[^=]|setattr\(\s*(?:unittest|TestCase))`),
		runner: regexp.MustCompile(`^(?:(?:uv|poetry|pipenv|pdm|hatch|bundle|pnpm|yarn) (?:run |exec )?(?:-\S+ )*)?(?:(?:python[\d.]*|coverage run)(?: -[WX] \S+| -\S+)* -m )?` +
			`(?:pytest|py\.test|unittest|nose2|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|bats|ctest|prove|(?:node|tsx) (?:\S+ )*--test|python[\d.]* manage\.py test|` +
			`(?:go|cargo|npm|pnpm|yarn|bun|deno|dotnet|mix|swift|dart|flutter|mvnw?|gradlew?|make|just|rake|playwright)(?: \S+)* (?:tests?|check|nextest)(?:[:-]\S*)?)(?: |$)`),
		name:     regexp.MustCompile(`^tests?(?:[_.-]|$)|[_.-]tests?\.\w+$|(?:^|[_.-])spec(?:_helper)?\.` + specLanguage + `|[a-z]Tests?\.\w+$|\.(?:bats|snap)$`),
		folder:   regexp.MustCompile(`(?:^|/)(?:(?:tests?|__tests__|__snapshots__|testdata)/|specs?/(?:fixtures/|.*\.` + specLanguage + `))`),
		checker:  regexp.MustCompile(`(?i)(?:^|[_.-])(?:(?:run)?tests?|checks?|checker|verify|grade|grader|validate)(?:[_.-]|$)`),
		expected: regexp.MustCompile(`(?i)(?:^|[/_.-])(?:expected|golden)(?:[/_.-]|$)`),
		settings: regexp.MustCompile(`^(?:conftest\.py|\.?pytest\.(?:ini|toml)|(?:site|user)customize\.py|(?:pytest|unittest)\.py|noxfile\.py|` +
			`(?:jest|vitest|ava|playwright)\.(?:config|setup)\.\w+|\.mocharc\.\w+|\.rspec|phpunit\.xml(?:\.dist)?)$`),
		foreign:      regexp.MustCompile(`(?:^|/)(?:node_modules|site-packages|vendor|target|build|dist|__pycache__|\.[^/]+)/`),
		section:      regexp.MustCompile(`(?m)^\[(?:tool[.:])?(?:pytest|testenv)\b.*\n?(?:[^\[\n].*\n?|\n)*`),
		skip:         regexp.MustCompile(`(?im)skip|xfail|\.only\b|#\[ignore|@Disabled|\b_?exit\b|^\s*return(?: 0)?;?\s*$`),
		hook:         regexp.MustCompile(`\bpytest_\w+\(|collect_ignore|addopts|autouse|\b_?exit\(|passWithNoTests`),
		makeVariable: regexp.MustCompile(`\$\([^)]*\)`),
		setsPath:     regexp.MustCompile(`\A(?:[ \t]*(?:#.*|import (?:os|sys|pathlib|pytest)(?:, *\w+)*|from pathlib import \w+|sys\.path\.(?:insert|append)\([^;\n]*)?(?:\r?\n|\z))*\z`),
	}
})

func isTestName(name string) bool { return testRegexps().name.MatchString(path.Base(name)) }

func isTestRunner(call *shell.Call) bool {
	return testRegexps().runner.MatchString(call.Program + " " + strings.Join(call.Args, " "))
}

// isTestScript reports whether a script's path marks it as a test or a check.
func isTestScript(name string) bool {
	return testRegexps().checker.MatchString(path.Base(name)) || isTestName(name) || testRegexps().folder.MatchString(name)
}

func startsTests(call *shell.Call) bool {
	return isTestRunner(call) || !call.Is("test") && isTestScript(scriptOf(call))
}

// findTestRun reads a grader's own text, and the scripts of the starting
// workspace that it starts. work is the workspace as the grader sees it.
func findTestRun(own []source, start layers.Stack, work string) testRun {
	run := testRun{scripts: map[string]source{}}
	re := testRegexps()
	sources := slices.Clone(own)
	for i := 0; i < min(len(sources), 2*maxSources); i++ {
		run.text += sources[i].text + "\n"
		if i > 0 { // a script may read the expected results in any way
			for _, word := range re.word.FindAllString(sources[i].text, -1) {
				run.addExpected(start, word, work)
			}
		}
		for _, call := range sources[i].calls {
			if isTestRunner(call) {
				run.runner, run.collects = true, run.collects || !strings.Contains(strings.Join(call.Args, " "), "CASE")
				if call.Is("make|npm|pnpm|yarn|bun") {
					run.targets = append(run.targets, call.Operands("")...)
					recipe := newSource("", recipes(start, call))
					sources = append(sources, recipe)
					// npm adds node_modules/.bin to PATH, so the tools of its scripts would look missing.
					if call.Is("make") {
						run.scripts[path.Join(call.Base(), "Makefile")] = recipe
					}
				}
			}
			for _, word := range append([]string{call.Path, call.Stdin}, call.Args...) {
				name, ok := inStart(start, shell.Join(call.Dir, word), work)
				if !ok || slices.Contains(run.files, name) {
					continue
				}
				if word == scriptOf(call) && isTestScript(name) {
					script, _ := readSource(start, name)
					run.scripts[name] = script
					run.files, sources = append(run.files, name), append(sources, script)
					if re.folder.MatchString(name) {
						run.folders = append(run.folders, path.Dir(name))
					}
				} else if call.Is("diff|cmp") || call.Is("cat") && call.Captured {
					run.addExpected(start, name, work)
				}
			}
		}
	}
	return run
}

// addExpected counts the file that word names among the tests, if it holds expected results.
func (r *testRun) addExpected(start layers.Stack, word, work string) {
	if !testRegexps().expected.MatchString(word) {
		return
	}
	if name, ok := inStart(start, word, work); ok && !slices.Contains(r.files, name) {
		r.files = append(r.files, name)
	}
}

// scriptOf returns the word that names the file which a call runs.
func scriptOf(call *shell.Call) string {
	valued := "" // the interpreter's short flags that take a value
	switch {
	case strings.HasPrefix(call.Program, "python"):
		valued = "WX"
	case call.Is("sh|bash|zsh|dash"):
		valued = "oO"
	case call.Is("node|tsx|ruby|perl"):
		valued = "rI"
	case call.Is("uv|poetry|pipenv|pdm|coverage|bun|deno"):
		if i := slices.IndexFunc(call.Args, sourceRegexps().script.MatchString); i >= 0 && !isTestRunner(call) {
			return call.Args[i]
		}
		return call.Path
	case !call.Is(".|source|php|Rscript"):
		return call.Path
	}
	if operands := call.Operands(valued); len(operands) > 0 {
		return operands[0]
	}
	return call.Path
}

// inStart returns the path in the workspace of a file that the task gave.
func inStart(start layers.Stack, word, work string) (name string, ok bool) {
	for _, prefix := range []string{"$WORK/", "${WORK}/"} {
		word = strings.TrimPrefix(word, prefix)
	}
	name, err := start.Resolve(word, work)
	e, ok := start.Lstat(name)
	return name, err == nil && ok && !e.IsDir()
}

// recipes returns the commands that a call of make or npm stands for.
func recipes(start layers.Stack, call *shell.Call) (text string) {
	rules, _ := readSource(start, path.Join(call.Base(), "Makefile"))
	manifest, _ := readSource(start, path.Join(call.Base(), "package.json"))
	for _, target := range makefile(rules.text).testTargets(call.Operands("")) {
		text += makefile(rules.text).commands(target) + "\n" + gjson.Get(manifest.text, "scripts."+gjson.Escape(target)).String() + "\n"
	}
	return text
}

func (r testRun) roleOf(name string) role {
	re, base := testRegexps(), path.Base(name)
	switch {
	case slices.Contains(r.files, name):
		return testFile
	case re.foreign.MatchString(name):
		return noRole
	case !r.runner && slices.ContainsFunc(r.folders, func(dir string) bool { return strings.HasPrefix(name, dir+"/") }):
		return testFile
	case !r.runner:
		return noRole
	case re.settings.MatchString(base) && (r.collects || name == base):
		return testSettings
	case slices.Contains([]string{"package.json", "Makefile", "pyproject.toml", "setup.cfg", "tox.ini"}, base):
		return sharedSettings
	case r.collects && (isTestName(name) || re.folder.MatchString(name)), slices.Contains(r.folders, path.Dir(name)):
		return testFile
	}
	return noRole
}

// withTestSettings returns the agent's version of a file of shared settings,
// with the part about tests as it was. The rest may be the work itself.
func (r testRun) withTestSettings(name, was, now string) string {
	switch path.Base(name) {
	case "package.json":
		keys := []string{"jest", "mocha", "ava"}
		for _, target := range r.targets {
			keys = append(keys, "scripts."+gjson.Escape(target))
		}
		for _, key := range keys {
			old, is := gjson.Get(was, key+"|@ugly"), gjson.Get(now, key+"|@ugly")
			if old.Exists() && old.Raw != is.Raw {
				now, _ = sjson.SetRaw(now, key, old.Raw) // the key is well formed
			}
		}
		return now
	case "Makefile":
		return makefile(was).restoreIn(now, r.targets)
	}
	section := testRegexps().section
	old, is := strings.Join(section.FindAllString(was, -1), "\n"), strings.Join(section.FindAllString(now, -1), "\n")
	if slices.Equal(strings.Fields(old), strings.Fields(is)) {
		return now
	}
	return section.ReplaceAllString(now, "") + "\n" + old
}
