package agent

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/record"
)

const commandName = "cmd"

// commandAgent is any program that takes the prompt on stdin and prints a known
// stream. Unless it starts a known CLI, what rules file it reads is not known,
// so rules go in the prompt.
func commandAgent() *Agent {
	return &Agent{
		Name: commandName, SkillsDir: ".agents/skills", takesCommand: true,
		Login: "log in as that program needs, and pass its key with --env NAME",
		check: checkCommand, run: runCommand,
	}
}

// checkCommand finds the program that --agent-cmd starts with, and lets the
// sandbox see every program that it names.
func checkCommand(ctx context.Context, a *Agent, sb *sandbox.Sandbox, _ string) (version string, err error) {
	words, err := commandWords(a.command)
	if err != nil {
		return "", err
	}
	a.keepAssignedSecrets()
	if cli := cliBehind(a.command); cli != nil {
		a.SkillsDir, a.RulesFile, a.RulesFallback, a.Login = cli.SkillsDir, cli.RulesFile, cli.RulesFallback, cli.Login
	}
	a.installed = map[string]string{}
	for i, w := range words {
		if w.file != "" {
			a.installed[w.file] = sb.ShowInstalled(w.file)
		}
		if !w.program || w.file != "" {
			continue
		}
		_, err := sb.LookPath(ctx, w.text)
		if err != nil && i == 0 && !slices.Contains([]string{"cd", "exec", "export", "set", "exit", "read", "trap", ":", "."}, w.text) {
			return "", fault.Environment("--agent-cmd: %s is not a file, nor a program on PATH", w.text)
		}
	}
	return "", nil
}

// keepAssignedSecrets notes the keys in a command such as "MY_API_KEY=... agent".
func (a *Agent) keepAssignedSecrets() {
	for _, m := range assignment().FindAllStringSubmatch(a.command, -1) {
		a.keepIfSecret(m[1], m[2])
	}
}

// assignment also matches an option such as --api-key=....
var assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\w-]+)=["']?([^\s"'$;&|]+)`) })

func runCommand(ctx context.Context, a *Agent, s Session) (record.Observed, error) {
	l := newLaunch(a, s)
	if err := l.useCommand(ctx); err != nil {
		return record.Observed{}, err
	}
	l.command.Stdin = strings.NewReader(l.promptWithSystem())
	if s.Model != "" {
		l.setenv("BENCH_MODEL", s.Model)
	}
	if len(s.MCP) > 0 {
		l.setenv("BENCH_MCP_CONFIG", l.home(mcpFile))
		if err := l.writeMCPFile(); err != nil {
			return record.Observed{}, err
		}
	}
	o, err := l.run(ctx)
	if o.Stop != nil && missingFile().MatchString(o.Stop.Detail) {
		o.Stop.Detail += "\nOf your files, the sandbox shows only those that --agent-cmd names; name the others too, as in ': lib.py; python3 agent.py'"
	}
	return o, err
}

var missingFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`No such file|No module named|Cannot find module|cannot open`)
})

// useCommand makes --agent-cmd the launch's command. The sandbox hides the
// user's folders, so each file that the command names is shown to it, beside
// the others from its folder. If it starts a known CLI, that gets its login.
func (l *launch) useCommand(ctx context.Context) error {
	script := l.agent.command
	words, err := commandWords(script)
	if err != nil {
		return err
	}
	words = slices.DeleteFunc(words, func(w word) bool { return w.file == "" })
	slices.SortFunc(words, func(a, b word) int { return cmp.Compare(a.start, b.start) })
	for _, w := range slices.Backward(words) {
		inside := l.agent.installed[w.file]
		if inside == "" {
			folder := slices.IndexFunc(words, func(other word) bool { return filepath.Dir(other.file) == filepath.Dir(w.file) })
			m := sandbox.Mount{Host: w.file, At: path.Join(sandbox.Root, "agent", strconv.Itoa(folder), filepath.Base(w.file))}
			if inside = l.Box.Inside(m); !slices.Contains(l.command.Mounts, m) {
				l.command.Mounts = append(l.command.Mounts, m)
			}
		}
		script = script[:w.start] + shellquote.Join(inside) + script[w.end:]
	}
	l.command.Args = argsOf(script)
	if cli := cliBehind(l.agent.command); cli != nil {
		return cli.profile(ctx, l)
	}
	return nil
}

// argsOf spares a shell, and a tenth of a run's overhead, where a script is only
// a program's path and plain words.
func argsOf(script string) []string {
	args := strings.Fields(script)
	if strings.HasPrefix(script, "/") && shellquote.Join(args...) == script && !strings.Contains(script, "#") {
		return args
	}
	return []string{"sh", "-c", script}
}

// cliBehind returns the CLI that a command starts, itself or by an adapter, or
// nil. An argument, as in "mine --model gemini", starts none.
func cliBehind(command string) *Agent {
	var programs []string
	for _, call := range shell.Parse(command).Calls {
		if programs = append(programs, call.Program); call.Is("node|bun|bunx|npm|pnpm|pnpx|yarn") {
			launched := slices.DeleteFunc(call.Operands(""), func(word string) bool { return word == "dlx" || word == "exec" || word == "x" })
			programs = append(programs, launched[:min(len(launched), 1)]...)
		}
	}
	for _, program := range programs {
		name, _, _ := strings.Cut(path.Base(program), "@") // a version, for npx
		for _, suffix := range []string{"-acp", "-agent", "-code", "-cli", "-ai"} {
			name = strings.TrimSuffix(name, suffix)
		}
		if a, err := Lookup(name, ""); err == nil && a.Program != "" {
			return a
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
