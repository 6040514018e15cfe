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

// A grader that fails has either judged the agent or broken, and its exit code
// does not tell which: grep exits 2 on a file that the agent never wrote, and
// the shell 127 on a script that it never made. So a failure is the agent's
// unless the error output puts it in the grader's own text or tools.

type errorPatterns struct{ shell, missing, pythonFrame, python, nodeFrame, module *regexp.Regexp }

var errorRegexps = sync.OnceValue(func() errorPatterns {
	return errorPatterns{
		// dash: "who: 3: what"; bash: "who: line 3: what" or "who: -c: line 3: what".
		shell:       regexp.MustCompile(`^(.+?): (?:-c: )?(?:(?:line )?\d+: )?(?:exec: )?(?:(.+?): (?:command not found|not found|No such file or directory|Permission denied|.*bad interpreter.*|cannot execute.*)|(?i:syntax error|unexpected EOF|(?:\w+: )?illegal option|set: .*invalid option.*|.*bad substitution).*)\r?$`),
		missing:     regexp.MustCompile(`(?i)no such file|cannot find module|can't open|cannot open`),
		pythonFrame: regexp.MustCompile(`(?m)^ *File "([^"]+)", line`),
		python:      regexp.MustCompile(`^(?:Syntax|Indentation|Tab|Name|UnboundLocal)Error: `),
		nodeFrame:   regexp.MustCompile(`(?m)^(?:file://)?(\S[^\n]*):\d+\n.*\n.*\n\n(?:.*\n\n?)?((?:Syntax|Reference)Error: .*)`),
		module:      regexp.MustCompile(`No module named '?([\w-]+)|Cannot find (?:module|package) '([^./'][^']*)'`),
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

// isOwn reports whether a script, named as its errors name it, is the grader's.
func (g grading) isOwn(script string) bool {
	if name, ok := strings.CutPrefix(script, g.caseDir+"/"); ok {
		return g.task.Case != "" && disk.Exists(filepath.Join(g.task.Case, filepath.FromSlash(name)))
	}
	return script == g.shell || script == "[eval]"
}

// isShellFault finds a syntax error, a word of Bash that the shell lacks, or
// a script under $CASE that cannot be run.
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

// lacksOwnFile finds a file under $CASE that the line misses, and that is indeed not there.
func (g grading) lacksOwnFile(line, text string) bool {
	if !errorRegexps().missing.MatchString(line) {
		return false
	}
	line = strings.ReplaceAll(line, g.caseDir+"/", "\x00")
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" '\":‘’", r) }) {
		if name, ok := strings.CutPrefix(word, "\x00"); ok && strings.Contains(text, path.Base(name)) {
			// The name may have been cut at a space.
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

// lacksModule finds a library that the grader imports and that is not
// installed. One that the prompt names as code may be what the agent had to write.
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

// startedWith reports whether the workspace had a Python module before the
// agent, which then must have removed it or left a part of it out.
func (g grading) startedWith(module string) bool {
	return module != "" && slices.ContainsFunc([]string{module, module + ".py", "src/" + module, "src/" + module + ".py"}, func(name string) bool {
		_, ok := g.start.Lstat(name)
		return ok
	})
}

// asksFor reports whether a prompt speaks of a module as one to write. The bare
// word will not do: a task on report.docx has a grader that imports docx.
func asksFor(prompt, module string) bool {
	const code = `(?:module|package)`
	return regexp.MustCompile(strings.ReplaceAll(
		`(?:^|[^.\w])NAME(?:\.(?:py|[cm]?js|ts)\b|/|\W+`+code+`)|`+code+`\W+(?:(?:named|called)\W+)?NAME\b`,
		"NAME", regexp.QuoteMeta(strings.ToValidUTF8(module, "")))).MatchString(prompt)
}

// crash finds an error that no input could cause, in the grader's Python or JavaScript.
func (g grading) crash() string {
	if last := g.stderr[strings.LastIndexByte(g.stderr, '\n')+1:]; errorRegexps().python.MatchString(last) && g.inOwnPython() {
		return last
	}
	if m := errorRegexps().nodeFrame.FindStringSubmatch(g.stderr); m != nil && g.isOwn(m[1]) && !strings.Contains(m[2], "requested module '"+g.work) {
		return m[2]
	}
	return ""
}

// inOwnPython reports whether a traceback ends in the grader's code. Text with
// no file is the grader's only as the sole frame; deeper, it is what exec was given.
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
