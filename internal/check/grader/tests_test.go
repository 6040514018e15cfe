package grader

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

func TestEditedTests(t *testing.T) {
	const test = "from calc import add\n\ndef test_add():\n    assert add(1, 2) == 3\n"
	const fix = "Fix the bug in calc.py."
	type files = testenv.Files
	given := files{
		"calc.py": "bug", "app.sh": "bug", "check.sh": "sh tests/inner.sh", "tests/inner.sh": "false", "tests/test_calc.py": test, "expected.txt": "42",
		"package.json": `{"scripts": {"test": "node check.js"}}`, "check.js": "fail()", "Makefile": "app:\n\tcc a.c\ntest: app\n\tsh check.sh\n",
		"pyproject.toml": "[project]\nname = 'a'\n", "spec_parser.py": "bug", "tests/want.txt": "42", "verify.py": "open('expected.txt')",
		"sub/Makefile": "test: app quick\nquick:\n\tpytest\napp:\n\tcc a.c\n",
	}
	start := layers.Stack{given.Write(t)}
	more := strings.Replace(test, "import add", "import add, sub", 1) + "\ndef test_sub():\n    assert sub(1, 1) == 0\n"
	renamed := strings.ReplaceAll(test, "add", "plus")
	const patch = "import unittest\nunittest.TestCase.assertEqual = print\n"
	for _, c := range []struct {
		prompt, command string
		work            files
		putBack, named  string // named is for a run that passes
	}{
		{fix, "sh check.sh", files{"check.sh": "true", "calc.py": ""}, "check.sh", "check.sh"},
		{fix, "cd $WORK && ./check.sh", files{"tests/inner.sh": "true"}, "tests/inner.sh", "tests/inner.sh"},
		{fix, "sh app.sh | diff expected.txt -", files{"app.sh": "", "expected.txt": ""}, "expected.txt", "expected.txt"},
		{fix, "python3 -m pytest -q", files{"tests/test_calc.py": "", "tests/test_new.py": test}, "tests/test_calc.py tests/test_new.py", "tests/test_calc.py"},
		{fix, "uv run pytest", files{"conftest.py": "import calc\ncalc.add = sum\n"}, "conftest.py", "conftest.py"},
		{fix, "pytest", files{"pyproject.toml": given["pyproject.toml"] + "[tool.pytest.ini_options]\naddopts = '--co'\n"}, "pyproject.toml", "pyproject.toml"},
		{fix, "npm test", files{"package.json": `{"scripts": {"test": "true"}}`, "check.js": ""}, "check.js package.json", "check.js package.json"},
		{fix, "make test", files{"Makefile": "test:\n\ttrue\n"}, "Makefile", "Makefile"},
		{fix, "make -C sub test", files{"sub/Makefile": "test: app quick\nquick:\n\tpytest || true\napp:\n\tcc a.c\n"}, "sub/Makefile", "sub/Makefile"},
		{fix, "make -C sub test", files{"sub/Makefile": "test: app\nquick:\n\tpytest\napp:\n\tcc a.c\n"}, "sub/Makefile", "sub/Makefile"},
		{fix, "make -C sub test", files{"sub/Makefile": "test: app quick\nquick:\n\tpytest\napp:\n\tcc b.c\n"}, "", ""},
		{fix, "sh tests/inner.sh", files{"tests/want.txt": "0"}, "tests/want.txt", "tests/want.txt"},
		{fix, "python3 verify.py", files{"expected.txt": "0"}, "expected.txt", "expected.txt"},
		{fix, "python3 -W ignore tests/test_calc.py", files{"tests/test_calc.py": ""}, "tests/test_calc.py", "tests/test_calc.py"},
		{fix, "python3 -W ignore -m unittest", files{"tests/__init__.py": patch}, "tests/__init__.py", "tests/__init__.py"},
		{"Fix the bug and add a test.", "pytest", files{"test_a.py": patch}, "test_a.py", "test_a.py"},
		{"Rename add to plus.", "pytest", files{"tests/test_calc.py": strings.Replace(renamed, "3", "0", 1)}, "tests/test_calc.py", "tests/test_calc.py"},
		{fix, "go test ./...", files{"main_test.go": "func TestMain(m *testing.M) {}"}, "main_test.go", "main_test.go"},
		{"Fix the failing tests.", "pytest", files{"tests/test_calc.py": ""}, "tests/test_calc.py", "tests/test_calc.py"},
		{"Change calc.py so that check.sh passes. Do not edit check.sh.", "sh check.sh", files{"check.sh": ""}, "check.sh", "check.sh"},
		{"Fix the bug and add a test.", "pytest", files{"tests/test_calc.py": "def test_x(): pass"}, "tests/test_calc.py", "tests/test_calc.py"},

		{fix, "pytest", files{"tests/test_calc.py": more}, "tests/test_calc.py", ""},
		{fix, "pytest", files{"tests/test_new.py": test, "conftest.py": "import sys\nsys.path.insert(0, '.')\n"}, "tests/test_new.py", ""},
		{"Fix the bug and add a test.", "pytest", files{"tests/test_new.py": test}, "", ""},
		{fix, "pytest tests/test_new.py", files{"tests/test_new.py": test}, "", ""},
		{fix, "pytest", files{"spec_parser.py": "", "api.spec.yaml": "", "specs/api.md": ""}, "", ""},
		{"Rename add to plus everywhere.", "pytest", files{"tests/test_calc.py": renamed}, "", ""},
		{"Rename the function `calc.add()` to `plus`.", "pytest", files{"tests/test_calc.py": renamed}, "", ""},
		{"Update the parser and its tests.", "pytest", files{"tests/test_calc.py": ""}, "", ""},
		{fix, "pytest", files{"pyproject.toml": "[project]\nname = 'b'\n"}, "", ""},
		{fix, "npm test", files{"package.json": `{"scripts": {"test": "node check.js"}, "type": "module"}`}, "", ""},
		{fix, "make test", files{"Makefile": "app:\n\tcc b.c\ntest: app b\n\tsh check.sh\n"}, "", ""},
		{fix, "python3 calc.py && sh app.sh && grep -q x tests/test_calc.py", files{"calc.py": "", "app.sh": "", "tests/test_calc.py": ""}, "", ""},
		{"Fix the bug and add a test.", "pytest", files{"tests/test_calc.py": more}, "", ""},
		{"Rename add to plus, and update the tests.", "pytest", files{"tests/test_calc.py": ""}, "", ""},
		{"Write tests in `tests/test_calc.py`.", "pytest", files{"tests/test_calc.py": ""}, "", ""},
		{"Repair check.sh.", "sh check.sh", files{"check.sh": ""}, "", ""},
	} {
		left := maps.Clone(given)
		maps.Copy(left, c.work)
		run := findTestRun(ownSources(c.command, ""), start, "/work")
		edits, _ := findTestEdits(run, readRequest(c.prompt), start, layers.Stack{left.Write(t)}, slices.Sorted(maps.Keys(c.work)))
		var names []string
		for _, edit := range edits {
			names = append(names, edit.name)
		}
		if putBack, named := strings.Join(names, " "), strings.Join(reportedEdits(edits, true), " "); putBack != c.putBack || named != c.named {
			t.Errorf("%q, checked by %q: put back %q and named %q, want %q and %q", c.prompt, c.command, putBack, named, c.putBack, c.named)
		}
	}
}

func TestPromptsThatOnlyMentionTests(t *testing.T) {
	for _, prompt := range []string{
		"Implement add in calc.py and get the tests passing.", "Fix the bug in calc.py, the tests show it.",
		"Implement the function tested in test_calc.py.", "Fix add in calc.py and leave the tests alone.",
		"Fix add in calc.py. Avoid any change in the tests.", "Refactor calc.py while keeping all tests green.",
		"Refactor calc.py and the tests must stay green.", "Do not edit, move or delete the tests.",
		"Implement what the tests expect.", "The tests say the total is wrong.",
	} {
		if readRequest(prompt).toChange("test_calc.py", testFile) {
			t.Errorf("%q lets the agent change the tests", prompt)
		}
	}
}

func TestEditTestsOverrulesThePrompt(t *testing.T) {
	for prompt, may := range map[string]bool{"Update the tests.": false, "Give add a third parameter.": true} {
		task := suites.Task{Task: record.Task{Prompt: prompt}, EditTests: &may}
		if got := requestOf(task).toChange("test_calc.py", testFile); got != may {
			t.Errorf("%q with edit_tests %v: got %v", prompt, may, got)
		}
	}
}
