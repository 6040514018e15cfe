package grader

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Error output cannot show that a grader lacks a tool: a script may hide it, and
// the agent's code may print the same words. So a program counts as lacking only
// if the grader's own text calls it, and a shell like the grader's cannot find it.

// findMissing is a script that prints those of its arguments that are not installed.
// Bash's built-in commands count as installed, since a grader's script may be run by Bash.
const findMissing = `for p; do command -v -- "$p" >/dev/null 2>&1 || bash -c 'command -v -- "$0"' "$p" >/dev/null 2>&1 || echo "$p"; done`

// findCalled runs a grader's command, $1, once more with a stand-in for each of the
// missing programs that follow, and prints those that were called. If it cannot
// make the stand-ins, it prints the first program.
const findCalled = `command=$1; shift; dir=$(mktemp -d) || { echo "$1"; exit; }
for p; do printf '#!/bin/sh\necho "%s" >>"%s/.called"; exit 127\n' "$p" "$dir" >"$dir/$p"; chmod +x "$dir/$p"; done
"$dir/$1" 2>/dev/null
if rm "$dir/.called"; then PATH=$PATH:$dir /bin/sh -c "$command" >/dev/null 2>&1; cat "$dir/.called"; else echo "$1"; fi 2>/dev/null
rm -r "$dir"`

type toolPatterns struct{ notFound, hidesErrors, changesPath, name *regexp.Regexp }

var toolRegexps = sync.OnceValue(func() toolPatterns {
	return toolPatterns{
		notFound:    regexp.MustCompile(`(?m)^.*(?:not found|No such file or directory|ENOENT).*$`),
		hidesErrors: regexp.MustCompile(`[2&]>|capture_output|stderr\s*=|stdio|except\b|catch\b`),
		changesPath: regexp.MustCompile(`\bPATH['"\]]*\s*[=:]|activate\b|\bnpx\b`),
		// A bare name, or one in a system folder. Any other path may be one that the agent was to build.
		name: regexp.MustCompile(`^(?:/(?:usr|bin|sbin|opt)/[\w./+-]+|\w[\w.+-]*)$`),
	}
})

// missingTool returns a program that the grader called and the machine lacks, or "".
func (g grading) missingTool() string {
	re, text := toolRegexps(), g.ownText()
	notFound := strings.Join(re.notFound.FindAllString(g.stderr+"\n"+g.stdout, -1), "\n")
	changesPath := re.changesPath.MatchString(text)
	// If the grader hides errors, any of its programs may be missing with no message.
	// If it also changes PATH, our probe would look in the wrong folders, so only messages count.
	errorsHidden := re.hidesErrors.MatchString(text) && !changesPath
	var suspects []string
	for _, program := range g.programs() {
		switch {
		case !re.name.MatchString(program) || slices.Contains(suspects, program):
		case changesPath && hasWord(g.task.Prompt, path.Base(program)): // the agent was to deliver it
		case matchesAround(text, `(?:\b(?:command\s+-[vV]|which|type|hash)[\s("']+(?:-\w\s+)?|-x\s+"?|\bfunction\s+)`, program, `\b`):
		case matchesAround(text, `\b`, program, `\s*\(\)\s*[{(]`):
		case errorsHidden || hasWord(notFound, program):
			suspects = append(suspects, program)
		}
	}
	if len(suspects) == 0 {
		return ""
	}
	missing := strings.Fields(g.probe(findMissing, suspects...))
	for _, program := range missing {
		if hasWord(notFound, program) || path.IsAbs(program) {
			return program
		}
	}
	if len(missing) == 0 {
		return ""
	}
	// Nothing complained, so the call may be in a branch that was not taken.
	called, _, _ := strings.Cut(g.probe(findCalled, append([]string{g.sources[0].text}, missing...)...), "\n")
	return called
}

// programs returns the programs that the grader's own text calls. If it calls one through
// a variable, any word of its text that the shell reports as not found is included.
func (g grading) programs() (names []string) {
	byVariable := false
	for _, call := range g.calls() {
		names = append(names, call.Path)
		byVariable = byVariable || strings.HasPrefix(call.Path, "$") && !strings.Contains(call.Path, "/")
	}
	if !byVariable {
		return names
	}
	text := g.ownText()
	for line := range strings.SplitSeq(g.stderr, "\n") {
		if m := errorRegexps().shell.FindStringSubmatch(line); m != nil && g.isOwn(m[1]) && strings.HasSuffix(line, "not found") && hasWord(text, m[2]) {
			names = append(names, m[2])
		}
	}
	return names
}
