package shell

import (
	"maps"

	"mvdan.cc/sh/v3/syntax"
)

type walker struct {
	calls        []*Call
	bytes, steps int
}

// spend counts n bytes of work, and reports whether the total is within maxWork.
func (w *walker) spend(n int) bool {
	w.bytes += n + 1
	return w.bytes <= maxWork
}

// step counts one statement, and reports whether the walk is within its limits.
func (w *walker) step() bool {
	w.steps++
	return w.steps <= maxSteps && w.spend(0)
}

// A state is what one shell process remembers from statement to statement.
type state struct {
	dir               string
	vars              map[string]string
	funcs             map[string]function
	errexit, pipefail bool
}

type function struct {
	body   *syntax.Stmt
	source string
}

// A scope is what surrounds a statement; see Call for the fields.
type scope struct {
	shell                                             *state
	source, text, join, stdin                         string
	heredoc                                           *string
	writes                                            []string
	after                                             *Call
	fallback                                          bool
	setsExitCode, provenBySuccess, captured, silenced bool
}

func (s scope) subshell() scope {
	shell := *s.shell
	shell.vars, shell.funcs = maps.Clone(shell.vars), maps.Clone(shell.funcs)
	s.shell = &shell
	return s
}

// exitIgnored is the scope of a statement whose exit code is dropped.
func (s scope) exitIgnored() scope {
	s.setsExitCode, s.provenBySuccess = false, false
	return s
}

// conditional is the scope of a statement that may not run.
func (s scope) conditional() scope {
	s.provenBySuccess = false
	return s
}

func (w *walker) list(stmts []*syntax.Stmt, s scope) {
	for i, stmt := range stmts[:min(len(stmts), maxSteps)] {
		if i == len(stmts)-1 || s.shell.errexit {
			w.stmt(stmt, s)
		} else {
			w.stmt(stmt, s.exitIgnored())
		}
		s.join = ";"
	}
}

func (w *walker) stmt(stmt *syntax.Stmt, s scope) {
	if stmt == nil || !w.step() {
		return
	}
	if stmt.Background || stmt.Negated {
		s = s.exitIgnored()
	}
	s = w.redirect(stmt, s)
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		s.text = s.textOf(stmt)
		w.simple(cmd, s)
	case *syntax.BinaryCmd:
		w.binary(cmd, s)
	case *syntax.Subshell:
		w.list(cmd.Stmts, s.subshell())
	case *syntax.Block:
		w.list(cmd.Stmts, s)
	case *syntax.TimeClause:
		w.stmt(cmd.Stmt, s)
	case *syntax.DeclClause:
		w.assign(cmd.Args, s.exitIgnored())
	case *syntax.TestClause:
		s.text = s.textOf(stmt)
		w.add([]string{"test"}, s)
	case *syntax.FuncDecl:
		s.shell.declare(cmd, s.source)
	default:
		w.control(cmd, s.conditional())
	}
}

func (sh *state) declare(decl *syntax.FuncDecl, source string) {
	if decl.Name == nil || len(sh.funcs) >= maxVars {
		return
	}
	if sh.funcs == nil {
		sh.funcs = map[string]function{}
	}
	sh.funcs[decl.Name.Value] = function{decl.Body, source}
}

func (w *walker) control(cmd syntax.Command, s scope) {
	switch cmd := cmd.(type) {
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			w.list(cmd.Cond, s.exitIgnored())
			if len(cmd.Cond) > 0 {
				s.after, s.fallback = w.last(), false
			}
			w.list(cmd.Then, s)
			s.fallback = true
		}
	case *syntax.WhileClause:
		w.list(cmd.Cond, s.exitIgnored())
		w.list(cmd.Do, s)
	case *syntax.ForClause:
		if loop, ok := cmd.Loop.(*syntax.WordIter); ok {
			w.words(loop.Items, s)
			delete(s.shell.vars, loop.Name.Value)
		}
		w.list(cmd.Do, s)
	case *syntax.CaseClause:
		for _, item := range cmd.Items {
			w.list(item.Stmts, s)
		}
	}
}

func (w *walker) binary(cmd *syntax.BinaryCmd, s scope) {
	left, right := s, s
	switch cmd.Op {
	case syntax.AndStmt:
		w.stmt(cmd.X, left)
		right.join, right.after, right.fallback = "&&", w.last(), false
		w.stmt(cmd.Y, right)
	case syntax.OrStmt:
		w.stmt(cmd.X, left.exitIgnored())
		right.join, right.after, right.fallback = "||", w.last(), true
		w.stmt(cmd.Y, right.conditional())
	default:
		w.pipe(cmd, s)
	}
}

func (w *walker) pipe(cmd *syntax.BinaryCmd, s scope) {
	left, right := s.subshell(), s.subshell()
	if !s.shell.pipefail {
		left = left.exitIgnored()
	}
	start := len(w.calls)
	w.stmt(cmd.X, left)
	middle := len(w.calls)
	right.join = "|"
	w.stmt(cmd.Y, right)
	for _, call := range w.calls[start:middle] {
		if call.Into == nil && !call.Captured && len(w.calls) > middle {
			call.Into = w.last()
		}
	}
}

func (w *walker) last() *Call {
	if len(w.calls) == 0 {
		return nil
	}
	return w.calls[len(w.calls)-1]
}
