package sandbox

import (
	"context"
	"crypto/rand"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/fault"
)

// unconfined gives a command its own workspace, HOME and variables, and hides nothing.
type unconfined struct{}

func (unconfined) run(ctx context.Context, j *job) (int, error) {
	if runtime.GOOS == "windows" {
		return runOnWindows(ctx, j)
	}
	return runOnHost(ctx, j, nil)
}

func (unconfined) close() error { return nil }

// runOnHost runs the job among the host's processes, through a wrapper if one is given.
func runOnHost(ctx context.Context, j *job, wrapper []string) (int, error) {
	mark := rand.Text()
	watchdog, err := startWatchdog(killMarked(), mark)
	if err != nil {
		return -1, err
	}
	defer watchdog.finish()
	// The shell looks the program up on the job's PATH, where exec would use ours.
	args := slices.Concat(wrapper, []string{shellPath, "-c", `exec "$@"`, "sh"}, j.Args)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = j.Dir
	cmd.Env = append(j.environ(j.box.sandbox.policy.searchPath()), markVar+"="+mark)
	if err := j.start(cmd); err != nil {
		return -1, fault.Environment("cannot start %s: %w", j.Args[0], err)
	}
	if _, err := fmt.Fprintln(watchdog.pipe, cmd.Process.Pid); err != nil {
		_ = cmd.Process.Kill()
	}
	return wait(ctx, cmd, watchdog.trigger)
}

// runOnWindows has no watchdog: it ends the command's tree only when ctx ends.
func runOnWindows(ctx context.Context, j *job) (int, error) {
	program := j.Args[0]
	if strings.HasPrefix(program, "/bin/") {
		program = filepath.Base(program) // the sh of Git for Windows, on PATH
	}
	for _, dir := range j.Path {
		if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			program = found
			break
		}
	}
	cmd := exec.Command(program, j.Args[1:]...)
	cmd.Dir, cmd.Env = j.Dir, j.environ(j.box.sandbox.policy.searchPath())
	if err := j.start(cmd); err != nil {
		return -1, fault.Environment("cannot start %s: %w", j.Args[0], err)
	}
	return wait(ctx, cmd, func() {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	})
}
