package sandbox

import (
	"errors"
	"io"
	"os/exec"
	"runtime"

	"github.com/bench/bench/internal/fault"
)

const shellPath = "/bin/sh"

// markVar is set to a random value for a command, and so for all that it
// starts. It finds those that left the command's process group.
const markVar = "SANDBOX_ID"

// A guard is a shell that waits for its stdin to close and then cleans up. The
// kernel closes that pipe however bench ends, so the guard also acts on kill -9.
type guard struct {
	cmd  *exec.Cmd
	pipe io.WriteCloser
}

// startGuard starts a guard. Its script finds args in $1 and on, and in $group
// any line that was written to the pipe.
func startGuard(script string, args ...string) (*guard, error) {
	cmd := exec.Command(shellPath, append([]string{"-c", "read -r group; read -r _\n" + script, "guard"}, args...)...)
	cmd.SysProcAttr = ownSession()
	pipe, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fault.Environment("cannot start %s: %w", shellPath, err)
	}
	return &guard{cmd, pipe}, nil
}

// trigger has the guard clean up now.
func (g *guard) trigger() { _ = g.pipe.Close() }

// finish has the guard clean up, and waits for it.
func (g *guard) finish() {
	g.trigger()
	_ = g.cmd.Wait() // it fails when there was nothing to clean up
}

// dismiss ends the guard without cleaning up.
func (g *guard) dismiss() error {
	err := g.cmd.Process.Kill()
	var killed *exec.ExitError
	if waitErr := g.cmd.Wait(); !errors.As(waitErr, &killed) {
		return errors.Join(err, waitErr)
	}
	return err
}

// killMarked is a guard's script that kills the process group, and every
// process that has the mark $1, until none is left to start another.
func killMarked() string {
	list := `grep -lsF "` + markVar + `=$1" /proc/[0-9]*/environ`
	if runtime.GOOS != "linux" {
		list = `ps -AEww -o pid=,command= | awk -v id="$1" 'index($0, "` + markVar + `=" id) { print $1 }'`
	}
	return `PATH=/usr/bin:/bin:$PATH
[ -z "$group" ] || kill -s KILL -- "-$group"
for try in 1 2 3 4 5 6 7 8 9 10; do
	found=$(` + list + `)
	[ -n "$found" ] || break
	for p in $found; do p=${p#/proc/}; kill -s KILL "${p%/environ}"; done
done`
}
