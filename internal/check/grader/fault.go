package grader

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/shell"
)

// A grader that fails has either failed the agent's work or is broken itself, and its exit code
// does not tell which: grep exits 2 on a file that the agent never wrote, and
// the shell 127 on a script that it never made. So a failure is the agent's
// unless the error output puts it in the grader's own text or tools.

type errorPatterns struct {
	shell, missing, pythonFrame, python, nodeFrame, module *regexp.Regexp
	pythonTakesNames, nodeTakesNames, pastesCode           *regexp.Regexp
}

var errorRegexps = sync.OnceValue(func() errorPatterns {
	return errorPatterns{
		// dash: "who: 3: what"; bash: "who: line 3: what" or "who: -c: line 3: what".
		shell:       regexp.MustCompile(`^(.+?): (?:-c: )?(?:(?:line )?\d+: )?(?:exec: )?(?:(.+?): (?:command not found|not found|No such file or directory|Permission denied|.*bad interpreter.*|cannot execute.*)|(?i:syntax error|unexpected EOF|(?:\w+: )?illegal option|set: .*invalid option.*|.*bad substitution).*)\r?$`),
		missing:     regexp.MustCompile(`(?i)no such file|cannot find module|can't open|cannot open`),
		pythonFrame: regexp.MustCompile(`(?m)^ *File "([^"]+)", line`),
		python:      regexp.MustCompile(`^(?:Syntax|Indentation|Tab|Name|UnboundLocal)Error: `),
		nodeFrame:   regexp.MustCompile(`(?m)^(?:file://)?(\S[^\n]*):\d+\n.*\n.*\n\n(?:.*\n\n?)?((?:Syntax|Reference)Error: .*)`),
		module:      regexp.MustCompile(`No module named '?([\w-]+)|Cannot find (?:module|package) '([^./'][^']*)'`),

		// These find the ways in which a grader gets names that its own text does not define.
		pythonTakesNames: regexp.MustCompile(`(?:^|[^.\w])exec\(|\bimport\s*\*|\b(?:globals|locals|vars)\(\)(?:\.update\(|\[)`),
		nodeTakesNames: regexp.MustCompile(`(?m)\beval\s*[()]|\brunInThisContext\(|\bObject\.assign\(\s*global|` +
			`(?:^|[;"'])\s*(?:(?:require|await import)\(.*\)\s*(?:;|$)|import\s*["'])`),
		// This finds node -e "$(cat sum.js); ..." and cat calc.py $CASE/test.py | python3.
		pastesCode: regexp.MustCompile(`(?m)\s-[cep]\s+"(?:[^"\\]|\\.)*\$\(cat [^$]|\bcat [^<|;&\n]+\|\s*python[\d.]*(?: -)?\s*(?:$|[;&|])`),
	}
})

// ownFault returns the words that show the grader itself to be broken, or "".
func (g grading) ownFault() string {
	text := g.ownText()
	for line := range strings.SplitSeq(g.stderr, "\n") {
		if g.isShellFault(line, text) || g.lacksOwnFile(line, text) || g.lacksModule(line, text) {
			return line
		}
	}
	return g.crash()
}

// isOwn reports whether a script that an error message names is part of the grader, and
// not of the workspace.
func (g grading) isOwn(script string) bool {
	if name, ok := strings.CutPrefix(script, g.caseDir+"/"); ok {
		return g.task.Case != "" && disk.Exists(filepath.Join(g.task.Case, filepath.FromSlash(name)))
	}
	return script == g.shell || script == "[eval]"
}

// isShellFault reports whether a line is the grader's own shell reporting a syntax error,
// a Bash keyword that it lacks, or a script under $CASE that cannot be run.
func (g grading) isShellFault(line, text string) bool {
	m := errorRegexps().shell.FindStringSubmatch(line)
	switch {
	case m == nil || !g.isOwn(m[1]):
		return false
	case m[2] == "":
		return true
	}
	ofBash := slices.Contains([]string{"[[", "source", "declare", "shopt", "let", "mapfile", "readarray", "pushd", "popd", "function"}, m[2])
	return ofBash && strings.Contains(text, m[2]) || strings.HasPrefix(m[2], g.caseDir+"/") && !strings.Contains(m[2], ": ")
}

// lacksOwnFile reports whether a line says that a file under $CASE is missing, and the
// file really is. The agent's code could print such a line about a file that exists.
func (g grading) lacksOwnFile(line, text string) bool {
	if !errorRegexps().missing.MatchString(line) {
		return false
	}
	line = strings.ReplaceAll(line, g.caseDir+"/", "\x00")
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" '\":‘’", r) }) {
		if name, ok := strings.CutPrefix(word, "\x00"); ok && strings.Contains(text, path.Base(name)) {
			// The line was split at spaces, so name may be only the start of a file's name.
			entries, _ := os.ReadDir(filepath.Join(g.task.Case, filepath.FromSlash(path.Dir(name))))
			there := slices.ContainsFunc(entries, func(e os.DirEntry) bool {
				return e.Name() == path.Base(name) || strings.HasPrefix(e.Name(), path.Base(name)+" ")
			})
			if g.task.Case == "" || !there {
				return true
			}
		}
	}
	return false
}

// lacksModule reports whether a line says that a library which the grader imports is not
// installed. If the prompt asks for a module of that name, or the workspace started with
// one, its absence is the agent's failure.
func (g grading) lacksModule(line, text string) bool {
	m := errorRegexps().module.FindStringSubmatch(line)
	if m == nil || asksFor(g.task.Prompt, m[1]+m[2]) || g.startedWith(m[1]) {
		return false
	}
	if m[1] != "" {
		startsIt := matchesAround(text, `-m\W+`, m[1], `\b`) && matchesAround(line, `python[\d.]*: No module named `, m[1], "")
		return g.inOwnPython() || startsIt
	}
	if !hasWord(text, m[2]) && !matchesAround(g.stderr, `(?:imported from |Require stack:\s+- )`, g.caseDir+"/", "") {
		return false
	}
	return !strings.Contains(g.stderr, g.work+"/") || strings.Contains(g.stderr, g.work+"/[eval") && !g.runsAgentsCode()
}

// startedWith reports whether the workspace had a Python module before the agent ran.
func (g grading) startedWith(module string) bool {
	return module != "" && slices.ContainsFunc([]string{module, module + ".py", "src/" + module, "src/" + module + ".py"}, func(name string) bool {
		_, ok := g.start.Lstat(name)
		return ok
	})
}

// asksFor reports whether a prompt asks for a module, as with "calc.py" or "a package
// named calc". To contain the name is not enough: a task on report.docx may have a grader
// that imports the library docx.
func asksFor(prompt, module string) bool {
	const code = `(?:module|package)`
	return regexp.MustCompile(strings.ReplaceAll(
		`(?:^|[^.\w])NAME(?:\.(?:py|[cm]?js|ts)\b|/|\W+`+code+`)|`+code+`\W+(?:(?:named|called)\W+)?NAME\b`,
		"NAME", regexp.QuoteMeta(strings.ToValidUTF8(module, "")))).MatchString(prompt)
}

// crash returns a syntax error or an undefined name in the grader's own Python or
// JavaScript, or "". A grader that runs the agent's code in its own scope, as with eval,
// gets names from that code, so an undefined name is then work that was not delivered.
func (g grading) crash() string {
	re := errorRegexps()
	if re.pastesCode.MatchString(g.sources[0].text) {
		return "" // the interpreter got the agent's text and the grader's as one script
	}
	if last := g.stderr[strings.LastIndexByte(g.stderr, '\n')+1:]; re.python.MatchString(last) && g.inOwnPython() {
		if strings.HasPrefix(last, "NameError") && re.pythonTakesNames.MatchString(g.ownText()) {
			return ""
		}
		return last
	}
	m := re.nodeFrame.FindStringSubmatch(g.stderr)
	if m == nil || !g.isOwn(m[1]) || strings.Contains(m[2], "requested module '"+g.work) {
		return ""
	}
	if strings.HasSuffix(m[2], " is not defined") && re.nodeTakesNames.MatchString(g.ownText()) {
		return ""
	}
	return m[2]
}

// inOwnPython reports whether a traceback ends in the grader's code. A frame with no file
// is the grader's python -c if it is the only frame. Deeper in a traceback it is code
// passed to exec, which may be the agent's.
func (g grading) inOwnPython() bool {
	frames := errorRegexps().pythonFrame.FindAllStringSubmatch(g.stderr, -1)
	if len(frames) == 0 {
		return false
	}
	file := frames[len(frames)-1][1]
	return g.isOwn(file) || len(frames) == 1 && (file == "<string>" || file == "<stdin>")
}

// runsAgentsCode reports whether the command may start something in the workspace.
func (g grading) runsAgentsCode() bool {
	return slices.ContainsFunc(g.calls(), func(c *shell.Call) bool {
		starts := c.Is("sh|bash|make|npm|node|python|python3") && len(c.Args) > 0 || strings.Contains(c.Path, "/") && !path.IsAbs(c.Path) || strings.HasPrefix(c.Path, g.work+"/")
		return isTestRunner(c) || starts && !strings.Contains(c.Text, "CASE") && !strings.Contains(c.Text, " -e ")
	})
}
