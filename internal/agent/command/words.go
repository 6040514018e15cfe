package command

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/shell"
)

// cliBehind returns the CLI that a command starts, itself or by an adapter, or
// nil. An argument, as in "mine --model gemini", starts none.
func cliBehind(command string, known []cli.Program) *cli.Program {
	var programs []string
	for _, call := range shell.Parse(command).Calls {
		programs = append(programs, call.Program)
		if call.Is("node|bun|bunx|npm|pnpm|pnpx|yarn") {
			launched := slices.DeleteFunc(call.Operands(""), func(word string) bool { return word == "dlx" || word == "exec" || word == "x" })
			programs = append(programs, launched[:min(len(launched), 1)]...)
		}
	}
	for _, program := range programs {
		name, _, _ := strings.Cut(path.Base(program), "@") // a version, for npx
		for _, suffix := range []string{"-acp", "-agent", "-code", "-cli", "-ai"} {
			name = strings.TrimSuffix(name, suffix)
		}
		if i := slices.IndexFunc(known, func(p cli.Program) bool { return p.Agent.Name == name }); i >= 0 {
			return &known[i]
		}
	}
	return nil
}

// A word is a literal word of a command.
type word struct {
	text       string
	start, end uint
	program    bool   // it comes first in a simple command
	file       string // the user's file that it names, if any
}

func commandWords(command string) (words []word, err error) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(command), "--agent-cmd")
	if err != nil {
		return nil, fmt.Errorf("%w; it must be a shell command", err)
	}
	home, _ := os.UserHomeDir()
	config := &expand.Config{Env: expand.ListEnviron("HOME=" + home)}
	for node := range syntax.Preorder(parsed) {
		call, ok := node.(*syntax.CallExpr)
		for i := 0; ok && i < len(call.Args); i++ {
			w := word{start: call.Args[i].Pos().Offset(), end: call.Args[i].End().Offset(), program: i == 0}
			texts, err := expand.Fields(config, call.Args[i])
			if err == nil && len(texts) == 1 && !strings.ContainsAny(command[w.start:w.end], "$`") {
				w.text = texts[0]
				w.file = w.userFile()
				words = append(words, w)
			}
		}
	}
	return words, nil
}

// userFile returns the file that w names, unless that is a program on PATH,
// which needs the rest of its install.
func (w word) userFile() string {
	file, err := filepath.Abs(w.text)
	onPath := filepath.IsAbs(w.text) && slices.Contains(filepath.SplitList(os.Getenv("PATH")), filepath.Dir(file))
	if err != nil || w.program && !strings.Contains(w.text, "/") || onPath {
		return ""
	}
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || strings.HasPrefix(file, "/dev/") || strings.HasPrefix(file, "/proc/") {
		return ""
	}
	return file
}
