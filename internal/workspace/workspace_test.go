//go:build unix

package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/suites"
)

func workspaceOf(t *testing.T, sb *sandbox.Sandbox, f files) *Workspace {
	greet := find(t, files{"SKILL.md": greetSkill}.Write(t))
	target := build(t, sb, suites.Target{Repo: padded(f, 40).Write(t)})
	return workspace(t, newTemplate(t, sb, target, suites.Task{}, greet), suites.Task{}, claude.with(greet))
}

func TestChanges(t *testing.T) {
	eachWorkspace(t, func(t *testing.T, sb *sandbox.Sandbox) {
		w := workspaceOf(t, sb, files{"edit": "a\nb\n", "touch": "same", "gone": "x\n", "redo/old": "", "redo/same": "s", "swap/in": "", "run": "", "early": ""})
		run(t, w, "echo setup >made; echo setup >kept; rm early")
		must(t, w.MarkStart())
		run(t, w, `printf 'a\nB\n' >edit; touch touch; rm gone; echo agent >>made; chmod +x run; mkfifo pipe; ln -s /etc/passwd link
			rm -r redo swap; mkdir redo; printf s >redo/same; echo >swap; printf '\0' >binary; git commit -qam work`)
		var diff strings.Builder
		changes, err := w.Changes(&diff)
		must(t, err)
		const want = "[{binary added 1 } {edit modified 4 } {gone deleted 0 } {link added 11 } {made modified 12 } {redo/old deleted 0 } " +
			"{run modified 0 } {swap added 1 } {swap/in deleted 0 }]"
		if got := fmt.Sprint(changes); got != want {
			t.Errorf("changes:\n%s\nwant\n%s", got, want)
		}
		wantText(t, diff.String(), "+++ b/edit\n@@ -1,2 +1,2 @@\n a\n-b\n+B\n", " setup\n+agent\n", "+/etc/passwd", "b/binary differ")

		kept := t.TempDir()
		must(t, w.Keep(kept))
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(testenv.ReadFiles(t, kept))), func(name string) bool {
			return strings.HasPrefix(name, "pad/") || strings.HasPrefix(name, ".git/")
		})
		if got := strings.Join(names, " "); got != ".claude/skills/greet/SKILL.md binary edit kept link made redo/same run swap touch" {
			t.Errorf("kept %s", got)
		}
	})
}

func TestReadingStaysInTheWorkspace(t *testing.T) {
	eachWorkspace(t, func(t *testing.T, sb *sandbox.Sandbox) {
		w := workspaceOf(t, sb, files{"dir/file": "text", "gone": "", "redo/old": ""})
		run(t, w, `ln -s "$PWD/dir" abs; ln -s ../dir/file dir/rel; ln -s /etc etc; ln -s .. up; ln -s loop loop; mkfifo pipe; rm -r gone redo; mkdir redo`)
		for _, name := range []string{"dir/file", "./abs/rel", w.Box.Work + "/dir/file", "abs/../dir//file"} {
			if got, err := w.ReadFile(name); string(got) != "text" || !w.Exists(name) {
				t.Errorf("%s: %q, %v", name, got, err)
			}
		}
		for name, want := range map[string]error{
			"etc/passwd": layers.ErrOutside, "/etc/passwd": layers.ErrOutside, "up/home": layers.ErrOutside, "../home": layers.ErrOutside,
			"gone": fs.ErrNotExist, "redo/old": fs.ErrNotExist, "dir/file/x": fs.ErrNotExist,
		} {
			if _, err := w.ReadFile(name); !errors.Is(err, want) || w.Exists(name) {
				t.Errorf("%s: %v, want %v", name, err, want)
			}
		}
		for name, want := range map[string]string{"loop": "too many links", "pipe": "not a file", "dir": "not a file"} {
			_, err := w.ReadFile(name)
			wantText(t, err, want)
		}
	})
}

func TestFloodOfChanges(t *testing.T) {
	w := workspaceOf(t, newUser(t, "none"), files{"src/deep/main.c": "old\n"})
	if size := w.Size(); size > 64<<10 {
		t.Errorf("size %d before any command", size)
	}
	run(t, w, `mkdir -p out/x; i=0; while [ $i -lt 2500 ]; do : >out/x/$i; i=$((i+1)); done; yes | head -c 3000000 >~/big; cp ~/big .; echo new >src/deep/main.c`)
	var diff strings.Builder
	changes, err := w.Changes(&diff)
	must(t, err)
	wantText(t, diff.String(), "-old\n+new\n", "b/big differ", "1502 more changed files")
	if size := w.Size(); len(changes) != maxChanges || size < 16e6 {
		t.Errorf("%d changes, size %d", len(changes), size)
	}
}

func TestCommandsBesideAServerSeeItsWrites(t *testing.T) {
	sb := newUser(t, "auto")
	task := suites.Task{MCP: []suites.MCPServer{{Command: "server"}}}
	s := newTemplate(t, sb, build(t, sb, suites.Target{Repo: padded(files{}, 40).Write(t)}), task)
	w := workspace(t, s, task, claude)
	const await = `for i in $(seq 1000); do [ -e %s ] && break; sleep 0.01; done; ls %[1]s`
	var server sync.WaitGroup
	server.Go(func() { run(t, w, "[ ! -e call ] && touch up && "+fmt.Sprintf(await, "call")+" && touch reply") })
	wantOutput(t, w, fmt.Sprintf(await, "up")+"; touch call; "+fmt.Sprintf(await, "reply"), "up\nreply")
	server.Wait()
}

// BenchmarkRun measures a run's own cost, clean-up included, beside a local git clone.
func BenchmarkRun(b *testing.B) {
	for _, size := range []int{60, 5000} {
		repo := newRepo(b, padded(files{}, size))
		b.Run(fmt.Sprintf("%d/clone", size), func(b *testing.B) {
			for b.Loop() {
				dir := repo + "-clone"
				must(b, exec.Command("git", "clone", "-q", repo, dir).Run())
				b.StopTimer()
				must(b, os.RemoveAll(dir))
				b.StartTimer()
			}
		})
		for name, overlay := range map[string]string{"overlay": "", "copy": "0"} {
			b.Run(fmt.Sprintf("%d/%s", size, name), func(b *testing.B) {
				b.Setenv("BENCH_CACHE", b.TempDir())
				b.Setenv("BENCH_OVERLAY", overlay)
				sb := openSandbox(b, "auto")
				s := newTemplate(b, sb, build(b, sb, suites.Target{Repo: repo}), suites.Task{})
				for b.Loop() {
					w, err := s.Workspace(b.Context(), suites.Task{}, claude)
					must(b, err)
					must(b, w.MarkStart())
					run(b, w, "echo done >answer")
					_, err = w.Changes(io.Discard)
					must(b, errors.Join(err, w.Close()))
				}
			})
		}
	}
}
