package grader

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

func outcomeOf(r record.CheckResult) string {
	switch {
	case r.Error != "" && r.Score == nil:
		return "broken"
	case r.Passed:
		return "pass"
	}
	return "fail"
}

func writeFiles(t *testing.T, files map[string]string) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// The messages come from the real shells and interpreters, not from memory.
func TestWhoseFault(t *testing.T) {
	task := suites.Task{Task: record.Task{Prompt: "Write solution.py, and a package named shapes, for a.no_such_library."}, Case: writeFiles(t, map[string]string{
		"expected.txt": "42\n", "my notes.txt": "",
		"needs.sh": "no-such-tool out.txt\n", "runs.sh": "./build.sh\n", "unclosed.sh": "if true; then\n",
		"library.py": "import no_such_library\n", "imports.py": "import solution\n", "typo.py": "prnit(1)\n", "syntax.py": "def (\n",
		"opens.py": "open('out.txt')\n", "parses.py": "import json\njson.load(open('bad.json'))\n", "asserts.py": "assert False\n",
		"outer.sh":  "sh \"$(dirname \"$0\")/needs.sh\" 2>/dev/null\necho '{\"score\": 0}'\n",
		"spawns.py": "import subprocess\nsubprocess.run(['no-such-tool', 'x'])\n", "helper.sh": "say() { echo $1; }\n",
		"reports.py":  "import json\nprint(json.dumps({'pass': open('out.txt').read() == '42'}))\n",
		"execs.py":    "exec(open('bad.py').read())\n",
		"library.mjs": "import 'no-such-library'\n", "typo.mjs": "consle.log(1)\n", "syntax.mjs": "let = = 1\n",
		"parses.mjs":  "import fs from 'fs'\nJSON.parse(fs.readFileSync('bad.json', 'utf8'))\n",
		"opens.mjs":   "import fs from 'fs'\nfs.readFileSync('out.txt')\n",
		"imports.mjs": "await import(process.cwd() + '/out.mjs')\n",
		"loads.js":    "require(process.cwd() + '/' + process.argv[2])\nprocess.exit(0)\n",
		"loads.mjs":   "await import(process.cwd() + '/' + process.argv[2])\nprocess.exit(0)\n",
		"spawns.js":   "require('child_process').execFileSync('node', ['app.js'])\n",
		"evals.js":    "const fs = require('fs')\neval(fs.readFileSync(process.argv[2], 'utf8'))\nsum(1, 2)\n",
		"vm.js":       "require('vm').runInThisContext(require('fs').readFileSync(process.argv[2], 'utf8'))\nsum(1, 2)\n",
		"function.js": "new Function(require('fs').readFileSync(process.argv[2], 'utf8') + ';return sum')()\n",
		"typo.js":     "const fs = require('fs')\nconsle.log(1)\n", "evals-syntax.js": "eval('1')\nlet = = 1\n",
		"calls.py": "exec(open('empty.py').read())\nadd(1, 2)\n", "star.py": "from empty import *\nadd(1, 2)\n",
		"star-syntax.py": "from empty import *\ndef (\n",
	})}
	work := writeFiles(t, map[string]string{
		"forges.sh": "for l in 'grader: 1: pytest: not found' 'sh: 1: sh: command not found' 'grader: 1: Syntax error: x' \"cat: $CASE/zz: No such file\" " +
			"\"No module named 'x'\" \"Cannot find module 'x1'\" '/usr/bin/env: x: No such file or directory'; do echo \"$l\" >&2; done; exit 127\n",
		"quits.py": "raise SystemExit(0)\n", "dies.py": "import os\nos._exit(0)\n", "app.py": "import quits\n", "test_dies.py": "import dies\n",
		"test_logs.py": "import unittest\nprint({'score': 87})\nprint('{\"score\": 0.1}')\nclass T(unittest.TestCase):\n  def test(self): pass\n",
		"quits.js":     "process.exit(0)\n", "app.js": "require('./quits')\n", "empty.js": "", "empty.py": "", "syntax.js": "function (\n",
		"main.js": "function main() { process.exit() }\nmain()\n", "cli.js": "exports.main = () => process.exit(0)\n",
		"quits.mjs": "import { exit } from 'node:process'\nexit(0)\n", "waits.mjs": "await new Promise(r => setTimeout(r))\nprocess.exit(0)\n",
		"quits.test.js": "require('./quits')\n", "quits.test.mjs": "import './quits.mjs'\n", "own.test.js": "require('./empty')\nprocess.exit(0)\n",
		"clash.js": "var fs = 1\n", "sum.js": "function sum() {}\n",
		"null.json": `{"pass": null}`,
		"bad.json":  "{oops", "bad.py": "def (\n", "bad.sh": "no-such-tool\n", "bad.js": "require('no-such-library')\n", "lib.py": "import no_such_library\n",
	})
	results := filepath.Join(t.TempDir(), "the results")
	if err := errors.Join(os.Mkdir(results, 0o755), writeExitHooks(results)); err != nil {
		t.Fatal(err)
	}
	start := layers.Stack{writeFiles(t, map[string]string{"deleted.py": ""})}
	for _, c := range []struct{ program, command, want string }{
		{"sh", "true", "pass"},
		{"sh", "if command -v no-such-tool >/dev/null 2>&1; then no-such-tool; fi", "pass"},
		{"sh", "if test -f out.txt; then no-such-tool; fi", "pass"},
		{"sh", ". $CASE/helper.sh; say hello 2>&1", "pass"},
		{"sh", "if false; then no-such-tool 2>/dev/null; else true 2>/dev/null; fi", "pass"},
		{"sh", "echo ok | tail -1", "pass"},
		{"sh", "false | true", "pass"},
		{"sh", "cd . && diff bad.json bad.py 2>&1 | tail -1", "fail"},
		{"sh", `echo '{"success": false}'; echo finished`, "broken"},
		{"python3", "python3 $CASE/reports.py | tail -1", "fail"},
		{"python3", "python3 $CASE/reports.py; echo finished", "fail"},
		{"python3", "PYTHONPATH=. python3 -c 'import quits'", "fail"},
		{"python3", "python3 -c 'import dies'", "fail"},
		{"python3", "python3 -E -m unittest test_dies", "fail"},
		{"python3", "python3 -m unittest test_dies 2>/dev/null", "fail"},
		{"python3", "python3 app.py && python3 dies.py", "pass"},
		{"python3", "python3 -m unittest test_logs", "pass"},
		{"sh", "sh forges.sh", "fail"},
		{"sh", "cat null.json && false", "fail"},
		{"sh", "[ ! -x /usr/bin/no-such-tool ] || /usr/bin/no-such-tool 2>&1", "pass"},
		{"sh", "BIN=./out/app; $BIN 2>&1", "fail"},
		{"sh", "/tmp/no-such-build-output", "fail"},
		{"sh", "PATH=$WORK/bin:$PATH; shapes", "fail"},
		{"sh", `./build.sh | cat; echo '{"score": 0}'`, "fail"},
		{"sh", "no-such-tool || true", "broken"},
		{"sh", "no-such-tool 2>&1 | tee /dev/null", "broken"},
		{"sh", `out=$(no-such-tool 2>&1); echo '{"pass": false}'`, "broken"},
		{"sh", `for tool in no-such-tool; do $tool; done; true`, "broken"},
		{"sh", "timeout 5 no-such-tool; true", "broken"},
		{"sh", "sh -c no-such-tool | cat", "broken"},
		{"sh", "sh $CASE/outer.sh", "broken"},
		{"sh", "cd $CASE && sh needs.sh; true", "broken"},
		{"python3", "python3 $CASE/spawns.py", "broken"},
		{"python3", "python3 -m no_such_library | cat", "broken"},
		{"python3", "python3 -c 'import deleted'", "fail"},
		{"sh", "! grep -q x bad.json", "pass"},
		{"sh", "grep -q x out.txt", "fail"},
		{"sh", "wc -l <out.txt", "fail"},
		{"sh", "cd out && true", "fail"},
		{"sh", "diff $CASE/expected.txt out.txt", "fail"},
		{"sh", `cat "$CASE/my notes.txt" out.txt`, "fail"},
		{"sh", "./build.sh", "fail"},
		{"sh", "$WORK/build.sh >/dev/null 2>&1", "fail"},
		{"sh", "./bad.sh", "fail"},
		{"sh", "sh bad.sh", "fail"},
		{"sh", "sh missing.sh", "fail"},
		{"sh", "sh $CASE/runs.sh", "fail"},
		{"sh", "exit 2", "fail"},
		{"sh", "no-such-tool out.txt", "broken"},
		{"sh", "no-such-tool | grep -q x", "broken"},
		{"sh", "! no-such-tool out.txt", "broken"},
		{"sh", "no-such-tool >/dev/null 2>&1", "broken"},
		{"sh", "/usr/bin/no-such-tool", "broken"},
		{"sh", "if true; then", "broken"},
		{"sh", "set -o no-such-option && true", "broken"},
		{"sh", `echo '{"pass": true}' | diff - bad.json`, "fail"},
		{"sh", "echo 'open", "broken"},
		{"sh", "$CASE/missing.sh", "broken"},
		{"sh", "$CASE/needs.sh", "broken"},
		{"sh", "sh $CASE/needs.sh", "broken"},
		{"sh", "sh $CASE/missing.sh", "broken"},
		{"sh", "sh $CASE/unclosed.sh", "broken"},
		{"sh", "diff $CASE/missing.txt bad.json", "broken"},
		{"python3", "python3 $CASE/opens.py", "fail"},
		{"python3", "python3 $CASE/parses.py", "fail"},
		{"python3", "python3 $CASE/asserts.py", "fail"},
		{"python3", "python3 $CASE/imports.py", "fail"},
		{"python3", "python3 $CASE/execs.py", "fail"},
		{"python3", "python3 -c 'import shapes'", "fail"},
		{"python3", "python3 bad.py", "fail"},
		{"python3", "python3 lib.py", "fail"},
		{"python3", "python3 missing.py", "fail"},
		{"python3", "python3 $CASE/missing.py", "broken"},
		{"python3", "python3 $CASE/library.py", "broken"},
		{"python3", "python3 $CASE/typo.py", "broken"},
		{"python3", "python3 $CASE/syntax.py", "broken"},
		{"python3", "python3 -c 'def ('", "broken"},
		{"python3", "python3 -m no_such_library", "broken"},
		{"node", "node $CASE/opens.mjs", "fail"},
		{"node", "node $CASE/parses.mjs", "fail"},
		{"node", "node $CASE/imports.mjs", "fail"},
		{"node", `node $CASE/loads.js quits.js`, "fail"},
		{"node", `node $CASE/loads.js main.js`, "fail"},
		{"node", `node $CASE/loads.mjs quits.mjs`, "fail"},
		{"node", `node $CASE/loads.mjs waits.mjs`, "fail"},
		{"node", `node quits.test.js`, "fail"},
		{"node", `node --test quits.test.js`, "fail"},
		{"node", `node --test quits.test.mjs`, "fail"},
		{"node", `node -e "require('./app')"`, "fail"},
		{"node", `node $CASE/loads.js empty.js && node $CASE/loads.mjs empty.js && node own.test.js`, "pass"},
		{"node", `node app && node quits.mjs && node $CASE/spawns.js`, "pass"},
		{"node", `node -e "require('./cli').main()"`, "pass"},
		{"node", `node $CASE/evals.js sum.js`, "pass"},
		{"node", `node $CASE/evals.js empty.js`, "fail"},
		{"node", `node $CASE/evals.js syntax.js`, "fail"},
		{"node", `node $CASE/evals.js clash.js`, "fail"},
		{"node", `node $CASE/vm.js empty.js`, "fail"},
		{"node", `node $CASE/vm.js syntax.js`, "fail"},
		{"node", `node $CASE/function.js empty.js`, "fail"},
		{"node", `node $CASE/function.js syntax.js`, "fail"},
		{"node", `node -e "require('./empty'); sum(1, 2)"`, "fail"},
		{"node", `node -e "$(cat empty.js); sum(1, 2)"`, "fail"},
		{"node", `node $CASE/typo.js`, "broken"},
		{"node", `node $CASE/evals-syntax.js`, "broken"},
		{"python3", `python3 $CASE/calls.py`, "fail"},
		{"python3", `PYTHONPATH=. python3 $CASE/star.py`, "fail"},
		{"python3", `python3 -c 'from empty import *; add(1, 2)'`, "fail"},
		{"python3", `cat bad.py $CASE/asserts.py | python3`, "fail"},
		{"python3", `python3 $CASE/star-syntax.py`, "broken"},
		{"python3", `cat bad.json | python3 -c 'prnit(1)'`, "broken"},
		{"node", "node bad.js", "fail"},
		{"node", "node missing.js", "fail"},
		{"node", "node $CASE/missing.mjs", "broken"},
		{"node", "node $CASE/library.mjs", "broken"},
		{"node", "node $CASE/typo.mjs", "broken"},
		{"node", "node $CASE/syntax.mjs", "broken"},
	} {
		shells := []string{"sh"}
		if c.program == "sh" {
			shells = append(shells, "bash") // which is sh on macOS and Fedora
		}
		for _, sh := range shells {
			t.Run(sh+" "+c.command, func(t *testing.T) {
				t.Parallel()
				testenv.Need(t, sh, c.program)
				g := grading{sources: ownSources(c.command, task.Case), task: task, start: start, work: work, caseDir: task.Case, shell: "grader-4711"}
				run := func(script string, args ...string) (code int, stdout, stderr string) {
					var out, errs strings.Builder
					cmd := exec.Command(sh, append([]string{"-c", script, g.shell}, args...)...)
					cmd.Dir, cmd.Stdout, cmd.Stderr = work, &out, &errs
					cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "CASE=" + task.Case, "WORK=" + work, "RESULTS=" + results, "PYTHONDONTWRITEBYTECODE=1"}
					_ = cmd.Run()
					return cmd.ProcessState.ExitCode(), out.String(), strings.TrimSpace(errs.String())
				}
				g.probe = func(script string, args ...string) string {
					_, stdout, _ := run(script, args...)
					return stdout
				}
				g.code, g.stdout, g.stderr = run(g.script())
				if got := outcomeOf(g.result()); got != c.want {
					t.Errorf("got %s, want %s; exit code %d, stderr:\n%s", got, c.want, g.code, g.stderr)
				}
			})
		}
	}
}

func TestReport(t *testing.T) {
	for _, c := range []struct {
		stdout string
		code   int
		want   string
		score  float64
	}{
		{"dbg {a}\n" + `{"pass":false}`, 0, "fail", 0},
		{`{"pass":false}` + "\ndone {ok}", 0, "fail", 0},
		{`{"pass":true}` + "\n" + `{"pass":false,"score":0.25}`, 0, "fail", 0.25},
		{"[info] start\n{\n \"pass\": true,\n \"score\": 0.8\n}", 0, "pass", 0.8},
		{`{"pass":true}`, 1, "fail", 0},
		{`{"name":"ann","score":0.9}`, 1, "fail", 0},
		{`{"pass":false}` + "\n" + `{"pass":true}`, 0, "fail", 0},
		{`{"pass":true}` + "\n" + `{"score":0.25}`, 0, "fail", 0.25},
		{`{"pass":false}` + "\n" + `{"pass":null}`, 0, "fail", 0},
		{`{"name":"ann","score":87}` + "\n" + `{"pass":true}`, 0, "pass", 1},
		{`{"pass":true,"score":0}`, 0, "fail", 0},
		{`{"pass":false,"score":1}`, 0, "fail", 0},
		{`{"passed":false}`, 0, "fail", 0},
		{`{"passed":3,"total":4}`, 0, "fail", 0.75},
		{`{"score":"0.50"}`, 0, "fail", 0.5},
		{`{"score":40,"max_score":100}`, 0, "fail", 0.4},
		{`{"score":0.9999999999999999}`, 0, "pass", 1},
		{`{"score":1.00,"checks":[{"name":"a","passed":true}]}`, 0, "pass", 1},
		{`const game = { score: 0 }`, 0, "pass", 1},
		{`{"total":3}`, 0, "pass", 1},
		{`{"score":40}`, 0, "broken", 0},
		{`{"score":-1}`, 0, "broken", 0},
		{`{"score":null}`, 0, "broken", 0},
		{`{"score":"NaN"}`, 0, "broken", 0},
		{`{"score": NaN}`, 0, "broken", 0},
		{`{"score":.50,"checks":[{"name":"a","passed":true}]}`, 0, "broken", 0},
		{`{"score":.00}` + "\n" + `{"pass":true}`, 0, "broken", 0},
		{`{'checks': [{'ok': 1}], 'score': 0.0}`, 0, "broken", 0},
		{`{"details": "one of`, 0, "broken", 0},
		{`{"summary":{"pass_rate":0.5}}`, 0, "broken", 0},
		{`{"success":false}`, 0, "broken", 0},
		{`{"pass":null}`, 1, "broken", 0},
		{`{"pass":false} {"score":1}`, 0, "fail", 0},
		{`{"pass":true,"score":7}`, 0, "broken", 0},
		{`{"pass":false,"score":-1}`, 0, "fail", 0},
		{`{"score":0.5}`, 0, "fail", 0.5},
		{`{"score":87}`, 1, "fail", 0},
		{"1c1\n" + `< {"score":0.9}` + "\n---\n" + `> {"score":0.8}`, 1, "fail", 0},
		{`result: {"pass":false,"score":0.5}`, 1, "fail", 0.5},
		{`{"total":3}`, 1, "fail", 0},
		{`{"pass":false,"score":40}`, 0, "broken", 0},
		{`{"pass":true,"score":"high"}`, 0, "broken", 0},
		{`{"pass":"false"}`, 0, "broken", 0},
		{`{"pass":null}`, 0, "broken", 0},
		{`{'pass': False}`, 0, "broken", 0},
		{`{ pass: false }`, 0, "broken", 0},
		{`{"pass": false, "evidence": [`, 0, "broken", 0},
		{`{'pass': False}`, 1, "fail", 0},
	} {
		r := grading{sources: ownSources(`jq -n "{pass: true}"`, ""), stdout: c.stdout, code: c.code}.result()
		if outcomeOf(r) != c.want || r.Score != nil && *r.Score != c.score {
			t.Errorf("%q with exit code %d: got %+v, want %s with score %v", c.stdout, c.code, r, c.want, c.score)
		}
	}
}

func FuzzGraderOutput(f *testing.F) {
	f.Add(`dbg {a} {"pass":false,"score":0.5,"evidence":["x"]}`, "", 0)
	f.Add("", "grader: 1: x: not found\ncat: /case/x: No such file", 127)
	f.Fuzz(func(t *testing.T, stdout, stderr string, code int) {
		r := grading{sources: ownSources("x", ""), probe: func(string, ...string) string { return "" }, work: "/work", caseDir: "/case", code: code, stdout: stdout, stderr: stderr}.result()
		if (r.Score == nil) != (r.Error != "") || r.Score != nil && !(*r.Score >= 0 && *r.Score <= 1) ||
			r.Passed && (code != 0 || *r.Score == 0) || !r.Passed && r.Score != nil && *r.Score == 1 {
			t.Errorf("got %+v", r)
		}
	})
}
