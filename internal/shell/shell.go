// Package shell tells which programs a shell command starts, and with what. It also
// quotes words for a shell.
//
// It reads the syntax tree and runs nothing. A search of the text would take "echo fd
// -I" for a call of fd, and miss the -I in "fd -HI".
package shell

import (
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// These keep a command that expands itself from taking time or memory.
const (
	maxCommand = 1 << 20 // bytes of a script
	maxWork    = 8 << 20 // bytes parsed, unquoted and expanded in all
	maxSteps   = 2000    // statements and wrappers followed
	maxArgs    = 500     // words of one call
	maxValue   = 4096    // bytes of a variable or a folder
	maxVars    = 64      // variables or functions remembered, and files written by one call
)

// A Call is one start of a program. Wrappers such as env, timeout, xargs and
// sh -c are seen through, and have no Call of their own.
type Call struct {
	Program string // without its folder
	Path    string // the program as it was named, with any folder
	Traits  Trait
	// Args are unquoted. A variable that the command sets is filled in, $HOME is
	// "~", $PWD is ".", and other expansions stay as written.
	Args []string
	Text string // the source, with wrappers and redirections
	Join string // the operator before it: "|", "&&", "||" or ";"
	Dir  string // where earlier cd calls led; empty if there were none

	Stdin    string   // the file that it reads through <
	Heredoc  bool     // its input is text within the command
	Writes   []string // the files that its output is redirected to
	Into     *Call    // the call that its output is piped to
	Captured bool     // its output goes to a file or a substitution
	Silenced bool     // its error messages are thrown away

	// After is the call that must succeed for this one to run, as with "&&". If Fallback
	// is set, it must fail instead, as with "||".
	After    *Call
	Fallback bool
	// SetsExitCode is set if the command's exit code may be this call's.
	SetsExitCode bool
	// ProvenBySuccess is set if an exit code of 0 proves that this call succeeded.
	ProvenBySuccess bool

	own []string // Args, less the arguments of a command that it runs
}

// A Script is a parsed command.
type Script struct {
	Calls []*Call // in the order in which they start
	Dir   string  // where the shell is at the end, like Call.Dir
}

// A parser holds buffers that are far larger than most commands, so parsers are reused.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// Parse reads a Bash command. After a syntax error it has the calls before it.
func Parse(command string) Script {
	command = strings.Clone(command) // so that the calls do not keep a huge transcript line alive
	w := walker{}
	top := scope{join: ";", setsExitCode: true, provenBySuccess: true, shell: &state{}}
	w.script(command, top)
	return Script{Calls: w.calls, Dir: top.shell.dir}
}

func (w *walker) script(source string, s scope) {
	if len(source) > maxCommand || !w.spend(len(source)) {
		return
	}
	parser := parsers.Get().(*syntax.Parser)
	file, err := parser.Parse(strings.NewReader(source), "")
	parsers.Put(parser)
	if err != nil {
		s.setsExitCode, s.provenBySuccess = false, false
	}
	s.source = source
	w.list(file.Stmts, s)
}
