//go:build unix

package workspace

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/suites"
)

type files = testenv.Files

const greetSkill = "---\nname: greet\ndescription: Greets people.\n---\n\nSay the password, marzipan.\n"

var claude = Layout{SkillsDir: ".claude/skills", RulesFile: "CLAUDE.md"}

func (l Layout) with(guidance ...*skill.Skill) Layout {
	l.Guidance = guidance
	return l
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openSandbox(t testing.TB, kind string) *sandbox.Sandbox {
	t.Helper()
	if kind == "auto" && runtime.GOOS == "linux" {
		testenv.Need(t, "bwrap")
	}
	sb, err := sandbox.Open(context.Background(), sandbox.Options{Kind: kind})
	must(t, err)
	t.Cleanup(func() { must(t, sb.Close()) })
	return sb
}

// newUser returns a sandbox for a user with an empty home and cache.
func newUser(t testing.TB, kind string) *sandbox.Sandbox {
	t.Helper()
	testenv.NewUser(t)
	return openSandbox(t, kind)
}

// eachWorkspace runs a test in each way that a workspace can be made.
func eachWorkspace(t *testing.T, test func(t *testing.T, sb *sandbox.Sandbox)) {
	for _, way := range []struct{ name, kind, overlay string }{{"overlay", "auto", ""}, {"copy", "auto", "0"}, {"none", "none", ""}} {
		t.Run(way.name, func(t *testing.T) {
			t.Setenv("BENCH_OVERLAY", way.overlay)
			sb := newUser(t, way.kind)
			box, err := sb.NewBox(sandbox.Contents{Layers: []string{t.TempDir()}, Files: 1000})
			must(t, err)
			defer box.Close()
			if isOverlay := len(box.Files()) > 1; isOverlay && way.name != "overlay" {
				t.Fatal("the workspace is an overlay")
			} else if !isOverlay && way.name == "overlay" {
				t.Skip("overlays do not work here")
			}
			test(t, sb)
		})
	}
}

// padded adds n files, as a small workspace is always a copy.
func padded(f files, n int) files {
	for i := range n {
		f[fmt.Sprintf("pad/%d/%d.txt", i/12, i)] = strings.Repeat(fmt.Sprintln("line", i), 200)
	}
	return f
}

// newRepo returns a repository with one commit for each set of files.
func newRepo(t testing.TB, commits ...files) string {
	t.Helper()
	dir := t.TempDir() + "/tool"
	for _, f := range commits {
		cmd := exec.Command("sh", "-c", "git init -q && git add -Af && git -c user.name=t -c user.email=t@example.com commit -qm change")
		cmd.Dir = f.WriteIn(t, dir)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	return dir
}

func build(t testing.TB, sb *sandbox.Sandbox, spec suites.Target) *Target {
	t.Helper()
	target, err := Build(t.Context(), sb, spec, BuildOptions{})
	must(t, err)
	return target
}

func find(t *testing.T, source string) *skill.Skill {
	t.Helper()
	g, err := findOne(t.Context(), source)
	must(t, err)
	return g
}

func newTemplate(t testing.TB, sb *sandbox.Sandbox, target *Target, task suites.Task, underTest ...*skill.Skill) *Template {
	t.Helper()
	s, err := NewTemplate(sb, target, []suites.Task{task}, underTest)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func workspace(t testing.TB, s *Template, task suites.Task, l Layout) *Workspace {
	t.Helper()
	w, err := s.Workspace(t.Context(), task, l)
	must(t, err)
	t.Cleanup(func() { must(t, w.Close()) })
	return w
}

func run(t testing.TB, w *Workspace, script string) string {
	t.Helper()
	var out strings.Builder
	if code, err := w.Box.Run(t.Context(), sandbox.Command{Args: shellArgs(script), Stdout: &out, Stderr: &out}); code != 0 || err != nil {
		t.Fatalf("%s: exit code %d, %v\n%s", script, code, err, &out)
	}
	return strings.TrimSpace(out.String())
}

func wantOutput(t *testing.T, w *Workspace, script, want string) {
	t.Helper()
	if got := run(t, w, script); got != want {
		t.Errorf("%s printed\n%s\nwant\n%s", script, got, want)
	}
}

func wantText(t *testing.T, got any, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if text := fmt.Sprint(got); !strings.Contains(text, want) {
			t.Errorf("%q is missing from\n%s", want, text)
		}
	}
}
