package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) simple(cmd *syntax.CallExpr, s scope) {
	if len(cmd.Args) == 0 {
		w.assign(cmd.Assigns, s)
		return
	}
	if len(cmd.Assigns) > 0 {
		w.assign(cmd.Assigns, s.subshell())
	}
	w.start(w.words(cmd.Args, s), s)
}

// start follows the words of one command to the program that they start.
func (w *walker) start(words []string, s scope) {
	if len(words) == 0 || !w.step() {
		return
	}
	if f, ok := s.shell.funcs[words[0]]; ok {
		s.source = f.source
		w.stmt(f.body, s)
		return
	}
	program, args := programName(words[0]), words[1:]
	if inner := unwrap(program, args); len(inner) > 0 {
		w.start(inner, s)
		return
	}
	if source, ok := innerScript(program, args, s.heredoc); ok {
		s = s.subshell()
		s.heredoc, s.shell.errexit, s.shell.pipefail = nil, false, false
		w.script(source, s)
		return
	}
	call := w.add(words, s)
	s.shell.apply(call)
	if at, inner := execArgs(program, args); len(inner) > 0 {
		call.own = slices.Concat(args[:at+1], args[at+len(inner):])
		s.text, s.after, s.fallback = "", call, false
		w.start(inner, s.exitIgnored())
	}
}

func (w *walker) add(words []string, s scope) *Call {
	call := &Call{
		Program: programName(words[0]), Path: words[0], Args: words[1:], own: words[1:],
		Text: s.text, Join: s.join, Dir: s.shell.dir,
		Stdin: s.stdin, Heredoc: s.heredoc != nil, Writes: s.writes, Captured: s.captured, Silenced: s.silenced,
		After: s.after, Fallback: s.fallback, SetsExitCode: s.setsExitCode, ProvenBySuccess: s.provenBySuccess,
	}
	call.Traits = callTraits(call)
	w.calls = append(w.calls, call)
	return call
}

func programName(word string) string {
	if found, ok := strings.CutPrefix(word, "$(which "); ok {
		word = strings.TrimSuffix(found, ")")
	}
	return strings.TrimSuffix(word[strings.LastIndexAny(word, `/\`)+1:], ".exe")
}

// apply follows the calls that change the shell itself.
func (sh *state) apply(call *Call) {
	switch call.Program {
	case "cd", "pushd":
		to := "~"
		if operands := call.Operands(""); len(operands) > 0 {
			to = operands[0]
		}
		sh.dir = Join(sh.dir, to)
		if to == "-" || len(sh.dir) > maxValue {
			sh.dir = "."
		}
	case "popd":
		sh.dir = "."
	case "set":
		sh.errexit = sh.errexit || call.Has("-e", "o")
		sh.pipefail = sh.pipefail || call.Has("-o pipefail", "o")
	}
}

// Join returns the path that name has when the shell is in dir.
func Join(dir, name string) string {
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~") || strings.HasPrefix(name, "$") {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}
