package check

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
	scripts  map[string]source // what it runs of the workspace, by file
	runner   bool              // it starts a test runner, which reads its settings
	collects bool              // and that looks for tests in the workspace
	targets  []string          // of make, and the scripts of package.json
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
	runner, name, folder, checker, expected, settings, foreign, section, skip, hook, setsPath, makeVariable *regexp.Regexp
}

var testShapes = sync.OnceValue(func() testPatterns {
	return testPatterns{
		runner: regexp.MustCompile(`^(?:(?:uv|poetry|pipenv|pdm|hatch|bundle|pnpm|yarn) (?:run |exec )?(?:-\S+ )*)?(?:(?:python[\d.]*|coverage run)(?: -\w+)* -m )?` +
			`(?:pytest|py\.test|unittest|nose2|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|bats|ctest|prove|(?:node|tsx) (?:\S+ )*--test|python[\d.]* manage\.py test|` +
			`(?:go|cargo|npm|pnpm|yarn|bun|deno|dotnet|mix|swift|dart|flutter|mvnw?|gradlew?|make|just|rake|playwright)(?: \S+)* (?:tests?|check|nextest)(?:[:-]\S*)?)(?: |$)`),
		name:     regexp.MustCompile(`^(?:tests?|specs?)(?:[_.-]|$)|[_.-](?:tests?|spec)\.\w+$|[a-z]Tests?\.\w+$|\.(?:bats|snap)$`),
		folder:   regexp.MustCompile(`(?:^|/)(?:tests?|specs?|__tests__|__snapshots__|testdata)/`),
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

func isTestName(name string) bool { return testShapes().name.MatchString(path.Base(name)) }

func isTestRunner(call *shell.Call) bool {
	return testShapes().runner.MatchString(call.Program + " " + strings.Join(call.Args, " "))
}

// findTestRun reads a grader's own text, and the scripts of the starting
// workspace that it starts. work is the workspace as the grader sees it.
func findTestRun(own []source, start layers.Stack, work string) testRun {
	run := testRun{scripts: map[string]source{}}
	shapes := testShapes()
	sources := slices.Clone(own)
	for i := 0; i < min(len(sources), 2*maxSources); i++ {
		for _, call := range sources[i].calls {
			if isTestRunner(call) {
				run.runner, run.collects = true, run.collects || !strings.Contains(strings.Join(call.Args, " "), "CASE")
				if call.Is("make|npm|pnpm|yarn|bun") {
					run.targets = append(run.targets, call.Operands("")...)
					recipe := newSource("", recipes(start, call))
					if sources = append(sources, recipe); call.Is("make") { // npm has a PATH of its own
						run.scripts[path.Join(call.Base(), "Makefile")] = recipe
					}
				}
			}
			for _, word := range append([]string{call.Path, call.Stdin}, call.Args...) {
				name, ok := inStart(start, shell.Join(call.Dir, word), work)
				if !ok || slices.Contains(run.files, name) {
					continue
				}
				if word == scriptOf(call) && (shapes.checker.MatchString(path.Base(name)) || isTestName(name) || shapes.folder.MatchString(name)) {
					script, _ := readSource(start, name)
					run.scripts[name] = script
					run.files, sources = append(run.files, name), append(sources, script)
				} else if call.Is("diff|cmp") && shapes.expected.MatchString(name) {
					run.files = append(run.files, name)
				}
			}
		}
	}
	return run
}

// scriptOf returns the word that names the file which a call runs.
func scriptOf(call *shell.Call) string {
	interprets := call.Is(".|source|sh|bash|zsh|dash|node|tsx|ruby|perl|php|Rscript") || strings.HasPrefix(call.Program, "python")
	if operands := call.Operands(""); interprets && len(operands) > 0 {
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
	asShell := strings.NewReplacer("\t@", "\t", "$$", "$")
	makefile, _ := readSource(start, path.Join(call.Base(), "Makefile"))
	manifest, _ := readSource(start, path.Join(call.Base(), "package.json"))
	for _, target := range call.Operands("") {
		_, recipe, _ := strings.Cut(makeRule(target).FindString(makefile.text), "\n")
		text += asShell.Replace(testShapes().makeVariable.ReplaceAllString(recipe, "$$VARIABLE")) + "\n" + gjson.Get(manifest.text, "scripts."+gjson.Escape(target)).String() + "\n"
	}
	return text
}

func makeRule(target string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(strings.ToValidUTF8(target, "")) + `\s*:.*\n?(?:\t.*\n?)*`)
}

func (r testRun) roleOf(name string) role {
	shapes, base := testShapes(), path.Base(name)
	switch {
	case slices.Contains(r.files, name):
		return testFile
	case !r.runner || shapes.foreign.MatchString(name):
		return noRole
	case shapes.settings.MatchString(base) && (r.collects || name == base):
		return testSettings
	case slices.Contains([]string{"package.json", "Makefile", "pyproject.toml", "setup.cfg", "tox.ini"}, base):
		return sharedSettings
	case r.collects && (isTestName(name) || shapes.folder.MatchString(name)):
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
		for _, target := range r.targets {
			// What the target depends on may have to grow with the work, so only its recipe counts.
			_, recipe, _ := strings.Cut(makeRule(target).FindString(was), "\n")
			now = makeRule(target).ReplaceAllStringFunc(now, func(rule string) string {
				head, is, _ := strings.Cut(rule, "\n")
				if recipe == "" || strings.TrimSpace(is) == strings.TrimSpace(recipe) {
					return rule
				}
				return head + "\n" + strings.TrimRight(recipe, "\n") + "\n"
			})
		}
		return now
	}
	section := testShapes().section
	old, is := strings.Join(section.FindAllString(was, -1), "\n"), strings.Join(section.FindAllString(now, -1), "\n")
	if slices.Equal(strings.Fields(old), strings.Fields(is)) {
		return now
	}
	return section.ReplaceAllString(now, "") + "\n" + old
}
