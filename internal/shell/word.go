package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// words unquotes words, and follows the commands substituted in them.
func (w *walker) words(words []*syntax.Word, s scope) []string {
	args := make([]string, 0, min(len(words), maxArgs))
	for _, word := range words {
		if len(args) >= maxArgs {
			break
		}
		text := w.word(word, s)
		if param, ok := word.Parts[0].(*syntax.ParamExp); ok && s.shell.sets(param) {
			args = append(args, strings.Fields(text)...)
		} else {
			args = append(args, text)
		}
	}
	return args
}

func (w *walker) word(word *syntax.Word, s scope) string {
	if word == nil {
		return ""
	}
	return w.parts(word.Parts, s, false)
}

func (w *walker) parts(parts []syntax.WordPart, s scope, quoted bool) string {
	var b strings.Builder
	for _, part := range parts {
		if !w.spend(0) {
			break
		}
		text := w.part(part, s, quoted)
		w.spend(len(text))
		if len(parts) == 1 {
			return text
		}
		b.WriteString(text)
	}
	return b.String()
}

func (w *walker) part(part syntax.WordPart, s scope, quoted bool) string {
	switch part := part.(type) {
	case *syntax.Lit:
		return unescape(part.Value, quoted)
	case *syntax.SglQuoted:
		return part.Value
	case *syntax.DblQuoted:
		return w.parts(part.Parts, s, true)
	case *syntax.ParamExp:
		if s.shell.sets(part) {
			return s.shell.vars[part.Param.Value]
		}
	case *syntax.CmdSubst:
		w.substitute(part.Stmts, s)
	case *syntax.ProcSubst:
		w.substitute(part.Stmts, s)
	}
	switch text := s.slice(part.Pos(), part.End()); text {
	case "$HOME", "${HOME}":
		return "~"
	case "$PWD", "${PWD}", "$(pwd)":
		return "."
	default:
		return text
	}
}

func (w *walker) substitute(stmts []*syntax.Stmt, s scope) {
	s = s.subshell().exitIgnored()
	s.join, s.captured, s.stdin, s.heredoc, s.writes = ";", true, "", nil, nil
	w.list(stmts, s)
}

// sets reports whether the command itself gave the expansion its value.
func (sh *state) sets(p *syntax.ParamExp) bool {
	if p.Param == nil || p.Length || p.Excl || p.Index != nil || p.Slice != nil || p.Repl != nil || p.Exp != nil {
		return false
	}
	_, ok := sh.vars[p.Param.Value]
	return ok
}

func (w *walker) assign(assigns []*syntax.Assign, s scope) {
	for _, a := range assigns {
		value := w.word(a.Value, s)
		if a.Name == nil || a.Naked {
			continue
		}
		if s.shell.vars == nil {
			s.shell.vars = map[string]string{}
		}
		if a.Append || len(value) > maxValue || strings.ContainsAny(value, "$`") {
			delete(s.shell.vars, a.Name.Value)
		} else if len(s.shell.vars) < maxVars {
			s.shell.vars[a.Name.Value] = value
		}
	}
}

func unescape(text string, quoted bool) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

func (s scope) slice(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(s.source))
	return s.source[min(int(from.Offset()), end):end]
}

func (s scope) textOf(stmt *syntax.Stmt) string {
	return strings.TrimRight(s.slice(stmt.Pos(), stmt.End()), "; ")
}

// redirect returns the scope that the redirections of stmt make.
func (w *walker) redirect(stmt *syntax.Stmt, s scope) scope {
	for _, r := range stmt.Redirs {
		target := w.word(r.Word, s)
		stderr := r.N != nil && r.N.Value == "2"
		switch r.Op {
		case syntax.RdrIn:
			s.stdin = target
		case syntax.WordHdoc:
			s.heredoc = new(target)
		case syntax.Hdoc, syntax.DashHdoc:
			s.heredoc = new("")
			if r.Hdoc != nil {
				*s.heredoc = w.parts(r.Hdoc.Parts, s, true)
			}
		case syntax.DplOut:
			s.silenced = s.silenced || stderr && (s.captured || target == "-")
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
			s.captured = s.captured || !stderr
			s.silenced = s.silenced || stderr || r.Op == syntax.RdrAll || r.Op == syntax.AppAll
			if !strings.HasPrefix(target, "/dev/") && len(s.writes) < maxVars {
				s.writes = append(slices.Clip(s.writes), target)
			}
		}
	}
	return s
}
