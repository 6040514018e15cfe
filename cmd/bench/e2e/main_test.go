//go:build e2e

// Package e2e tests the built program with real agent CLIs, a real browser and
// real containers. "make e2e" runs it in a network namespace that has only
// loopback, so that no test can reach a paid model.
package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/bench/bench/internal/testenv"
)

func TestMain(m *testing.M) {
	if err := onlyLoopback(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	testenv.Main(m)
}

func onlyLoopback() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("network interface %s is up; run these tests with 'make e2e'", i.Name)
		}
	}
	return nil
}

// A user has a home, a working folder and an environment that start empty.
type user struct {
	t         testing.TB
	home, dir string
	env       []string
}

func newUser(t testing.TB) *user {
	u := &user{t: t, home: t.TempDir(), dir: t.TempDir()}
	u.env = []string{"HOME=" + u.home, "PATH=" + os.Getenv("PATH")}
	return u
}

// write makes a file, relative to the working folder unless path is absolute.
// A text that starts with "#!" can be run.
func (u *user) write(path, text string) {
	u.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(u.dir, path)
	}
	mode := os.FileMode(0o644)
	if len(text) > 2 && text[:2] == "#!" {
		mode = 0o755
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), mode)); err != nil {
		u.t.Fatal(err)
	}
}

// bench runs the program, and fails the test unless it exits with code.
func (u *user) bench(code int, args ...string) (stdout, stderr string) {
	u.t.Helper()
	var out, errs bytes.Buffer
	cmd := exec.CommandContext(u.t.Context(), "bench", args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = u.dir, u.env, &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != code {
		u.t.Fatalf("bench %q: %v, want exit code %d\n%s\n%s", args, err, code, &out, &errs)
	}
	return out.String(), errs.String()
}
