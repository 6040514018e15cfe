//go:build unix

package workspace

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

func wantProgram(t *testing.T, sb *sandbox.Sandbox, target *Target, command, want string) {
	t.Helper()
	wantOutput(t, workspace(t, newTemplate(t, sb, target, suites.Task{}), suites.Task{}, claude), command, want)
}

func TestUsualBuilds(t *testing.T) {
	for name, c := range map[string]struct {
		needs, bin string
		files      files
	}{
		"make":    {"make", "", files{"Makefile": "hi:\n\tcp hi.sh hi", "hi.sh": "#!/bin/sh\necho hi"}},
		"npm":     {"node", "", files{"package.json": "\ufeff" + `{"name": "@corp/hi", "bin": "./cli.js"}`, "cli.js": "#!/usr/bin/env node\nconsole.log(require('./word'))", "word.js": "module.exports='hi'"}},
		"nothing": {"sh", "hi", files{"tools/deep/hi": "#!/bin/sh\necho hi"}},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Need(t, c.needs)
			sb := newUser(t, "auto")
			target := build(t, sb, suites.Target{Repo: c.files.Write(t), Bin: c.bin})
			if wantProgram(t, sb, target, "hi", "hi"); target.Bin != "hi" {
				t.Errorf("bin is %q", target.Bin)
			}
		})
	}
}

func TestBuildIsCached(t *testing.T) {
	sb := newUser(t, "none")
	spec := suites.Target{Repo: newRepo(t, files{"a": "1"}), Build: "git log >/dev/null && cp /bin/ls tool", Bin: "tool"}
	builds := 0
	wantBuilds := func(want int, o BuildOptions) {
		t.Helper()
		o.Progress = func(string) { builds++ }
		_, err := Build(t.Context(), sb, spec, o)
		if must(t, err); builds != want {
			t.Errorf("%d builds, want %d", builds, want)
		}
	}
	wantBuilds(1, BuildOptions{})
	wantBuilds(1, BuildOptions{})
	wantBuilds(1, BuildOptions{NoBuild: true})
	wantBuilds(2, BuildOptions{Fresh: true})
	wantBuilds(3, BuildOptions{Env: []string{"CFLAGS=-O2"}})
	spec.Build += " && true"
	wantBuilds(4, BuildOptions{})
}

func TestFailedBuild(t *testing.T) {
	home := files{".cargo/credentials.toml": "hush"}.WriteIn(t, testenv.NewUser(t))
	sb := openSandbox(t, "auto")
	spec := suites.Target{Repo: newRepo(t, files{"a": ""}), Build: "seq 100000; cat " + home + "/.cargo/credentials.toml; echo $KEY; exit 4"}
	for range 2 { // the failure is not cached as a success
		_, err := Build(t.Context(), sb, spec, BuildOptions{Env: []string{"KEY=hush-hush-hush"}})
		wantText(t, err, "exited with code 4", "100000", "--build")
		if fault.ExitCode(err) != fault.ExitEnvironment || strings.Contains(err.Error(), "hush") || strings.Contains(err.Error(), "99900") {
			t.Errorf("got %v", err)
		}
	}
	spec.Build, spec.Bin = "cp /bin/ls other", "tool"
	_, err := Build(t.Context(), sb, spec, BuildOptions{})
	wantText(t, err, "no program tool (the build made other)", "--target-bin")
}

func TestNoBuildUsesTheUsersOwnBuild(t *testing.T) {
	sb := newUser(t, "auto")
	repo := files{"target/debug/hi": "#!/bin/sh\necho hi"}.WriteIn(t, newRepo(t, files{"Cargo.toml": "", ".gitignore": "target"}))
	target, err := Build(t.Context(), sb, suites.Target{Repo: repo, Bin: "hi"}, BuildOptions{NoBuild: true})
	must(t, err)
	wantProgram(t, sb, target, "hi", "hi")
	wantText(t, target.notes(removal{}), "not built from the target's commit")
}

const tool = `#!/bin/sh
case $* in
--help) printf '\033[1mUsage:\033[0m tool COMMAND\n\nCommands:\n  add   Add a thing\n  help  Show help\n\nOptions:\n  quiet  Not a command\n' >&2; exit 2;;
'add --help') echo 'tool add --force';;
*) exit 1;;
esac`

func TestOwnGuidance(t *testing.T) {
	sb := newUser(t, "none")
	skill := func(name string) string { return "---\nname: " + name + "\ndescription: d\n---\nAbout " + name }
	for want, f := range map[string]files{
		"skill greet About greet":     {"AGENTS.md": "Rules.", ".claude/skills/greet/SKILL.md": skill("greet"), "tests/x/SKILL.md": skill("x")},
		"skill tool About tool":       {"skills/a/SKILL.md": skill("a"), "skills/tool/SKILL.md": skill("tool")},
		"rules AGENTS.md Rules.":      {"AGENTS.md": "Rules."},
		"Usage: tool COMMAND":         {},
		"add --help\n\ntool add --fo": {},
		"has 2 skills (a, b)":         {"skills/a/SKILL.md": skill("a"), "skills/b/SKILL.md": skill("b")},
	} {
		f["tool"] = tool
		g, err := build(t, sb, suites.Target{Repo: f.Write(t), Bin: "tool"}).OwnGuidance(t.Context(), sb)
		if err != nil {
			wantText(t, err, want)
			continue
		}
		wantText(t, fmt.Sprint(g.Kind, " ", g.Name, " ", g.Body), want)
		// A file is the user's own copy, by which a recording goes stale; a help sheet has none.
		if own := len(f) > 1; g.Origin.Local != own {
			t.Errorf("origin: %+v", g.Origin)
		}
	}
}

func TestGenerate(t *testing.T) {
	sb := newUser(t, "auto")
	target := build(t, sb, suites.Target{Repo: newRepo(t, files{"tool.sh": tool, "AGENTS.md": "Old."}), Build: "cp tool.sh tool", Bin: "tool"})
	for command, want := range map[string]string{
		"tool add --help; ls tool":             "rules AGENTS.md tool add --force\ntool",
		"echo noise; echo New. >AGENTS.md":     "rules AGENTS.md New.",
		"printf -- '" + greetSkill + "'":       "skill greet",
		"mkdir -p s/x; echo X. >s/x/SKILL.md":  "skill x",
		"true":                                 "printed nothing",
		"echo broke >&2; exit 1":               "broke",
		"yes":                                  "more than the limit",
		"ln -s /etc/passwd AGENTS.override.md": "outside the workspace",
	} {
		if g, err := target.Generate(t.Context(), sb, command, nil); err != nil {
			wantText(t, err, want)
		} else {
			wantText(t, fmt.Sprint(g.Kind, " ", g.Name, " ", g.Body), want)
		}
	}
	var origins []record.Origin
	for range 2 {
		g, err := target.Generate(t.Context(), sb, "od -N16 /dev/urandom", nil)
		must(t, err)
		origins = append(origins, g.Origin)
	}
	if origins[0] != origins[1] {
		t.Errorf("a resumed experiment would get other guidance: %v", origins)
	}
}

func FuzzSubcommands(f *testing.F) {
	f.Add(strings.ReplaceAll(tool, `\n`, "\n"))
	f.Fuzz(func(t *testing.T, help string) {
		names := subcommands(help)
		if len(names) > maxSubcommands || slices.ContainsFunc(names, func(n string) bool { return n == "" || n[0] == '-' || strings.ContainsAny(n, " /;") }) {
			t.Errorf("got %q", names)
		}
	})
}
