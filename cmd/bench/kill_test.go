//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bench/bench/internal/testenv"
)

// A project is a folder with a skill and an agent that leaves a server running,
// in a session of its own.
type project struct {
	*testing.T
	dir    string
	marker string // the server's argument, by which it is found
}

func newProject(t *testing.T, work string) project {
	testenv.Need(t, "bwrap", "setsid")
	p := project{t, t.TempDir(), fmt.Sprint("600.", rand.Uint32())}
	p.write("suite.yaml", "name: hi\nskill: rules.md\ntasks: [{name: hi, prompt: Say hi.}]\n")
	p.write("rules.md", "Be brief.\n")
	p.write("agent.sh", "#!/bin/sh\ncat >/dev/null\nsetsid sleep "+p.marker+" &\n"+`
echo '{"bench":1,"type":"start"}'
echo '{"type":"round","usage":{"input_tokens":900,"output_tokens":100}}'
`+work+`
echo '{"type":"end","answer":"done"}'`)
	return p
}

func (p project) write(name, text string) {
	if err := os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o755); err != nil {
		p.Fatal(err)
	}
}

func (p project) command(args ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd, out := exec.Command(args[0], args[1:]...), new(bytes.Buffer)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, out, out
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "BENCH_CACHE=" + filepath.Join(p.dir, "cache"), "HOME=" + filepath.Join(p.dir, "home"),
		"BENCH_SUITE=suite.yaml", "BENCH_AGENT_CMD=./agent.sh", "BENCH_YES=true"}
	return cmd, out
}

func (p project) run(code int, args ...string) string {
	p.Helper()
	cmd, out := p.command(args...)
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		p.Fatalf("%q: %v, want exit code %d\n%s", args, err, code, out)
	}
	return out.String()
}

func (p project) start(args ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd, out := p.command(args...)
	if err := cmd.Start(); err != nil {
		p.Fatal(err)
	}
	return cmd, out
}

func (p project) servers() int {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	n := 0
	for _, path := range paths {
		if line, _ := os.ReadFile(path); string(line) == "sleep\x00"+p.marker+"\x00" {
			n++
		}
	}
	return n
}

func (p project) await(what string, done func() bool) {
	p.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("still waiting for %s", what)
		}
	}
}

func (p project) awaitNoServers() {
	p.await("the servers to end", func() bool { return p.servers() == 0 })
}

// finished returns the bytes of each saved run.json.
func (p project) finished() map[string]string {
	paths, _ := filepath.Glob(filepath.Join(p.dir, "out", "runs", "*"))
	runs := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(filepath.Join(path, "run.json"))
		if err != nil {
			p.Fatal(err)
		}
		runs[path] = string(data)
	}
	return runs
}

func TestKilledAtRandomMoments(t *testing.T) {
	t.Parallel()
	p := newProject(t, "sleep 0.03")
	random := rand.New(rand.NewPCG(1, 2))
	seen := map[string]string{}
	keepsEarlier := func() {
		now := p.finished()
		for path, data := range seen {
			if now[path] != data {
				t.Fatalf("%s was lost or made again", path)
			}
		}
		seen = now
	}
	runs := 0
	for kills := 0; kills < 50; {
		runs = len(seen)/2 + 20 // always some to go, on a machine of any speed
		cmd, out := p.start("bench", "--runs", strconv.Itoa(runs), "--jobs", "2", "--resume", "out")
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		// Most kills fall among the runs, and the rest in start-up.
		if kills%4 != 0 {
			p.await("an agent", func() bool { return len(ended) > 0 || p.servers() > 0 })
		}
		time.Sleep(time.Duration(random.Int64N(int64(150 * time.Millisecond))))
		_ = cmd.Process.Kill() // it may have ended
		if err := <-ended; !cmd.ProcessState.Exited() {
			kills++
		} else if err != nil {
			t.Fatalf("after %d kills: %v\n%s", kills, err, out)
		}
		p.awaitNoServers()
		keepsEarlier()
	}
	if len(seen) == 0 {
		t.Fatal("no run finished between the kills")
	}
	p.run(0, "bench", "--resume", "out", "--runs", strconv.Itoa(runs))
	keepsEarlier()
	if table := p.run(0, "env", "-u", "BENCH_SUITE", "bench", "replay", "out", "--format", "csv"); strings.Count(table, ",completed,") != 2*runs {
		t.Errorf("want %d completed runs:\n%s", 2*runs, table)
	}
	p.awaitNoServers()
}

func TestKilledWhileGrading(t *testing.T) {
	t.Parallel()
	p := newProject(t, "sleep 0.5") // long enough to be seen at work, so that the second run starts
	p.write("suite.yaml", "name: hi\nskill: rules.md\ntasks: [{name: hi, prompt: Say hi., checks: [{name: slow, run: sleep 3}]}]\n")
	attempts := func() []string {
		paths, _ := filepath.Glob(filepath.Join(p.dir, "out", "attempts", "*", "transcript.jsonl"))
		return paths
	}
	cmd, _ := p.start("bench", "--runs", "1", "--jobs", "2", "--out", "out")
	p.await("both transcripts", func() bool { return len(attempts()) == 2 })
	_, _ = cmd.Process.Kill(), cmd.Wait()

	// What was spent counts, and grading that ends leaves no attempt behind.
	if text := p.run(0, "bench", "--resume", "out", "--max-tokens", "2000"); !strings.Contains(text, "Stopped at") || len(p.finished()) > 0 {
		t.Errorf("the budget forgot the two attempts:\n%s", text)
	}
	p.run(0, "bench", "--resume", "out", "--max-tokens", "9000")
	p.run(0, "env", "-u", "BENCH_SUITE", "bench", "replay", "out")
	if len(p.finished()) != 2 || len(attempts()) != 2 {
		t.Errorf("%d runs, and the attempts %q; want two of each", len(p.finished()), attempts())
	}
}

func TestInterrupted(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		p := newProject(t, "sleep 600")
		cmd, out := p.start("bench", "--runs", "1", "--out", "out")
		p.await("both agents", func() bool { return p.servers() == 2 })
		if text := p.run(2, "bench", "--resume", "out"); !strings.Contains(text, "in use by another bench") {
			t.Errorf("a second bench on the folder said:\n%s", text)
		}
		if err := errors.Join(cmd.Process.Signal(signal), cmd.Wait()); cmd.ProcessState.ExitCode() != 130 || !strings.Contains(out.String(), "bench --resume out") {
			t.Fatalf("after %v: %v\n%s", signal, err, out)
		}
		p.awaitNoServers()
		if runs := p.finished(); len(runs) > 0 {
			t.Errorf("interrupted runs were saved as finished: %v", runs)
		}
	}
}

func TestTimeoutLeavesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, "sleep 600")
	if table := p.run(0, "bench", "--runs", "1", "--timeout", "1", "--format", "csv"); strings.Count(table, ",limit,") != 2 {
		t.Errorf("want two runs at their limit:\n%s", table)
	}
	if n := p.servers(); n > 0 {
		t.Errorf("%d servers outlived their runs", n)
	}
}

func TestFlood(t *testing.T) {
	p := newProject(t, `yes '{"type":"unknown","padding":"`+strings.Repeat("x", 1000)+`"}'`)
	if table := p.run(0, "bench", "--runs", "1", "--jobs", "1", "--out", "out", "--format", "csv"); strings.Count(table, "limit (size)") != 2 {
		t.Errorf("want two runs stopped for their size:\n%s", table)
	}
}

// The results folder is a small file system, in a mount namespace of the test's own.
func TestFullDisk(t *testing.T) {
	t.Parallel()
	p := newProject(t, `echo '{"type":"round","text":"`+strings.Repeat("x ", 20_000)+`"}'`)
	text := p.run(0, "bwrap", "--dev-bind", "/", "/", "--size", "1000000", "--tmpfs", filepath.Join(p.dir, "small"), "sh", "-c",
		"bench --sandbox none --runs 20 --jobs 2 --out small/out; echo exit $?; cp -R small/out out")
	if !strings.Contains(text, "exit 3") || !strings.Contains(text, "is full") || strings.Contains(text, "cannot save") {
		t.Fatalf("want exit 3, with every run that was made saved:\n%s", text)
	}
	before := p.finished()
	if len(before) == 0 || len(before) == 40 {
		t.Fatalf("%d runs were saved", len(before))
	}
	p.run(0, "bench", "--resume", "out")
	after := p.finished()
	for path, data := range before {
		if after[path] != data {
			t.Errorf("%s was made again", path)
		}
	}
	if len(after) != 40 {
		t.Errorf("%d runs after resuming, want 40", len(after))
	}
}

// The disk has room for two transcripts, and the second comes while the first is graded.
func TestFullDiskWhileGrading(t *testing.T) {
	t.Parallel()
	p := newProject(t, `sleep 0.3; mkdir "$TURN" || sleep 1.5; yes '{"type":"other","text":"`+strings.Repeat("x", 1000)+`"}' | head -n 1000`)
	p.write("suite.yaml", "name: hi\nskill: rules.md\ntasks: [{name: hi, prompt: Say hi., checks: [{name: slow, run: sleep 3}]}]\n")
	text := p.run(0, "bwrap", "--dev-bind", "/", "/", "--size", "2600000", "--tmpfs", filepath.Join(p.dir, "small"), "sh", "-c",
		"TURN=$PWD/turn bench --env TURN --sandbox none --runs 1 --jobs 2 --out small/out; cp -R small/out out")
	if len(p.finished()) != 2 {
		t.Errorf("want both runs saved:\n%s", text)
	}
}

// A run whose workspace had no room says nothing of the agent, and is made again.
func TestFullTemporaryFolder(t *testing.T) {
	t.Parallel()
	p := newProject(t, "head -c 5000000 /dev/zero >big")
	small := filepath.Join(p.dir, "small")
	text := p.run(3, "bwrap", "--dev-bind", "/", "/", "--size", "1000000", "--tmpfs", small, "--setenv", "TMPDIR", small,
		"bench", "--sandbox", "none", "--runs", "1", "--jobs", "1", "--out", "out")
	if !strings.Contains(text, "no room for workspaces") || !strings.Contains(text, "--resume out") || len(p.finished()) > 0 {
		t.Fatalf("want a stop that can be resumed, and no finished run:\n%s", text)
	}
	if p.run(0, "bench", "--resume", "out"); len(p.finished()) != 2 {
		t.Errorf("%d runs after resuming, want 2", len(p.finished()))
	}
}

func TestReadOnlyResults(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	dir := t.TempDir()
	text := p.run(2, "bwrap", "--dev-bind", "/", "/", "--ro-bind", dir, dir, "bench", "--sandbox", "none", "--out", dir)
	if !strings.Contains(text, "cannot write") || strings.Contains(text, "[1/") {
		t.Errorf("want a refusal before any run:\n%s", text)
	}
}
