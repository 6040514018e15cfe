// Package shell tells which programs a shell command starts, and with what.
//
// It reads the syntax tree and runs nothing. Matching the text was rejected:
// it takes "echo fd -I" for a search, and misses "fd -HI".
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

	// After is the call whose success it waits for, or with Fallback, whose failure.
	After    *Call
	Fallback bool
	// Decides is set if the command's exit code may be this call's.
	Decides bool
	// Vouched is set if an exit code of 0 proves that this call succeeded.
	Vouched bool

	own []string // Args, less the arguments of a command that it runs
}

// A Script is a parsed command.
type Script struct {
	Calls []*Call // in the order in which they start
	Dir   string  // where the shell is at the end, like Call.Dir
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// Parse reads a Bash command. After a syntax error it has the calls before it.
// The calls are shared: do not change them.
func Parse(command string) Script {
	slot := slotOf(command)
	if p := slot.Load(); p != nil && p.command == command {
		return p.script
	}
	command = strings.Clone(command) // it may be part of a huge line
	w := walker{}
	top := scope{join: ";", decides: true, vouched: true, shell: &state{}}
	w.script(command, top)
	script := Script{Calls: w.calls, Dir: top.shell.dir}
	if len(command) <= maxRemembered && w.bytes <= maxRemembered {
		slot.Store(&parsed{command, script})
	}
	return script
}

func (w *walker) script(source string, s scope) {
	if len(source) > maxCommand || !w.afford(len(source)) {
		return
	}
	parser := parsers.Get().(*syntax.Parser)
	file, err := parser.Parse(strings.NewReader(source), "")
	parsers.Put(parser)
	if err != nil {
		s.decides, s.vouched = false, false
	}
	s.source = source
	w.list(file.Stmts, s)
}
