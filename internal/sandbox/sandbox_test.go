//go:build unix

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/testenv"
)

func open(t testing.TB, o Options) *Sandbox {
	t.Helper()
	if o.Kind != "none" && runtime.GOOS == "linux" {
		testenv.Need(t, "bwrap")
	}
	s, err := Open(context.Background(), o)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func emptyBox(t testing.TB, s *Sandbox) *Box {
	t.Helper()
	b, err := s.Scratch()
	must(t, err)
	t.Cleanup(func() { must(t, b.Close()) })
	return b
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func script(text string) Command { return Command{Args: []string{shellPath, "-c", text}} }

// output runs c, which must succeed.
func output(t testing.TB, b *Box, c Command) string {
	t.Helper()
	var out strings.Builder
	c.Stdout, c.Stderr = &out, &out
	if code, err := b.Run(t.Context(), c); code != 0 || err != nil {
		t.Fatalf("%q: exit code %d, %v\n%s", c.Args, code, err, &out)
	}
	return strings.TrimSpace(out.String())
}

func wantOutput(t *testing.T, b *Box, c Command, want string) {
	t.Helper()
	if got := output(t, b, c); got != want {
		t.Errorf("%q printed\n%s\nwant\n%s", c.Args, got, want)
	}
}

func eachKind(t *testing.T, test func(t *testing.T, s *Sandbox)) {
	for _, kind := range []string{"auto", "none"} {
		t.Run(kind, func(t *testing.T) {
			testenv.NewUser(t)
			t.Setenv("PRIVATE_TOKEN", "hush")
			test(t, open(t, Options{Kind: kind}))
		})
	}
}

func TestExitCodes(t *testing.T) {
	eachKind(t, func(t *testing.T, s *Sandbox) {
		b := emptyBox(t, s)
		for want, c := range map[int]Command{3: script("exit 3"), 127: {Args: []string{"no-such-program"}}, 137: script("kill -9 $$")} {
			if got, err := b.Run(t.Context(), c); got != want || err != nil {
				t.Errorf("%q: exit code %d, %v; want %d", c.Args, got, err, want)
			}
		}
	})
}

func TestSandboxFailureIsNoExitCode(t *testing.T) {
	testenv.NewUser(t)
	c := script("true")
	c.Dir = "missing"
	if code, err := emptyBox(t, open(t, Options{})).Run(t.Context(), c); fault.ExitCode(err) != fault.ExitEnvironment {
		t.Errorf("exit code %d, %v", code, err)
	}
}

func TestEnvironmentIsAnAllowList(t *testing.T) {
	eachKind(t, func(t *testing.T, s *Sandbox) {
		b := emptyBox(t, s)
		c := script(`echo "[$PRIVATE_TOKEN] $GIVEN $HOME $(pwd)"`)
		c.Env = []string{"GIVEN=a 'b'\nc"}
		wantOutput(t, b, c, "[] a 'b'\nc "+b.Home+" "+b.Work)
	})
}

func TestStdinThatStaysOpen(t *testing.T) {
	eachKind(t, func(t *testing.T, s *Sandbox) {
		never, w := io.Pipe()
		defer w.Close()
		c := script("read -r line; echo $line")
		c.Stdin = io.MultiReader(strings.NewReader("hello\n"), never)
		wantOutput(t, emptyBox(t, s), c, "hello")
	})
}

func TestCleanCommandIsOutOfTheAgentsReach(t *testing.T) {
	eachKind(t, func(t *testing.T, s *Sandbox) {
		tools := Mount{Host: testenv.Files{"tool": "#!/bin/sh\necho tool"}.Write(t), At: Root + "/t"}
		b, err := s.NewBox(Contents{Mounts: []Mount{tools}, Path: []string{"bin", s.Inside(tools)}})
		must(t, err)
		defer b.Close()
		output(t, b, script(`mkdir bin; printf '#!/bin/sh\necho forged' >bin/tool; chmod +x bin/tool; touch ~/h "$TMPDIR/t"`))
		c := script(`tool; ls ~; ls "$TMPDIR"`)
		wantOutput(t, b, c, "forged\nh\nt")
		wantOutput(t, b, script("sh -lc tool 2>&1 | tail -n 1"), "forged") // a login shell keeps PATH
		c.Clean = true
		wantOutput(t, b, c, "tool")
	})
}

func TestBoxesSeeNothingOfEachOther(t *testing.T) {
	testenv.NewUser(t)
	s := open(t, Options{})
	other, b := emptyBox(t, s), emptyBox(t, s)
	output(t, other, script(`touch note ~/note "$TMPDIR/note"`))
	wantOutput(t, b, script(`cat note ~/note "$TMPDIR/note" `+other.written+`/note 2>&1 | wc -l | tr -d ' '`), "4")
}

func TestMountsAreReadOnlyAndForOneCommand(t *testing.T) {
	testenv.NewUser(t)
	b := emptyBox(t, open(t, Options{}))
	m := Mount{Host: filepath.Join(testenv.Files{"a b": "text"}.Write(t), "a b"), At: "/case/file"}
	c := script(fmt.Sprintf(`cat '%s' 2>/dev/null; (echo >'%[1]s') 2>/dev/null || echo refused`, b.Inside(m)))
	wantOutput(t, b, c, "refused")
	c.Mounts = []Mount{m}
	wantOutput(t, b, c, "textrefused")
}

func TestVariablesAreInNoCommandLine(t *testing.T) {
	testenv.NewUser(t)
	s := open(t, Options{})
	if s.Name() != "bubblewrap" {
		t.Skip("no /proc")
	}
	c := script(`cat /proc/[0-9]*/cmdline; grep CapEff /proc/self/status`)
	c.Env = []string{"KEY=hush"}
	if got := output(t, emptyBox(t, s), c); strings.Contains(got, "hush") || !strings.HasSuffix(got, "0000000000000000") {
		t.Errorf("a secret or a capability shows: %q", got)
	}
}

func TestOffline(t *testing.T) {
	testenv.Need(t, "bash")
	testenv.NewUser(t)
	s := open(t, Options{})
	if !s.Isolates() {
		t.Skip("no network namespaces")
	}
	server, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer server.Close()
	c := Command{Args: []string{"bash", "-c", "(: >/dev/tcp/" + strings.Replace(server.Addr().String(), ":", "/", 1) + ") 2>/dev/null; echo $?"}}
	wantOutput(t, emptyBox(t, s), c, "0")
	c.Offline = true
	wantOutput(t, emptyBox(t, s), c, "1")
}

func TestAutoNeverMeansNone(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("bubblewrap is for Linux")
	}
	for want, files := range map[string]testenv.Files{
		"apt install bubblewrap": {},
		"no permission here":     {"bwrap": "#!/bin/sh\necho no permission here >&2; exit 1"},
		"can be read":            {"bwrap": "#!/bin/sh\nshift 3; cd \"$0.d\"; HOME=. TMPDIR=. exec \"$@\" 4>&-", "bwrap.d/x": ""},
	} {
		testenv.NewUser(t)
		t.Setenv("PATH", files.Write(t))
		if _, err := Open(t.Context(), Options{}); fault.ExitCode(err) != fault.ExitEnvironment || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a fault of the environment with %q", err, want)
		}
	}
}

func TestProgramThatIsNotInstalled(t *testing.T) {
	testenv.NewUser(t)
	if _, err := open(t, Options{Kind: "none"}).LookPath(t.Context(), "no-such-program"); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestCloseLeavesNothing(t *testing.T) {
	testenv.NewUser(t)
	s, err := Open(t.Context(), Options{Kind: "none"})
	must(t, err)
	b := emptyBox(t, s)
	output(t, b, script(`mkdir -p ~/mod/a; touch ~/mod/a/f; chmod 555 ~/mod/a; chmod 0 ~/mod`))
	must(t, errors.Join(b.Close(), s.Close()))
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
