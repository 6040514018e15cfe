package sandbox

import (
	"errors"
	"io"
	"os/exec"
	"runtime"

	"github.com/bench/bench/internal/fault"
)

const shellPath = "/bin/sh"

// markVar is set to a random value in a command's environment, which all that it
// starts inherits. By it the watchdog finds processes that have left the command's
// process group.
const markVar = "SANDBOX_ID"

// A watchdog is a shell that waits for its stdin to close and then cleans up. The
// kernel closes that pipe however bench ends, so the watchdog also acts on kill -9.
type watchdog struct {
	cmd  *exec.Cmd
	pipe io.WriteCloser
}

// startWatchdog starts a watchdog. Its script finds args in $1 and on, and in $group
// any line that was written to the pipe.
func startWatchdog(script string, args ...string) (*watchdog, error) {
	cmd := exec.Command(shellPath, append([]string{"-c", "read -r group; read -r _\n" + script, "watchdog"}, args...)...)
	cmd.SysProcAttr = ownSession()
	pipe, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fault.Environment("cannot start %s: %w", shellPath, err)
	}
	return &watchdog{cmd, pipe}, nil
}

// trigger has the watchdog clean up now.
func (w *watchdog) trigger() { _ = w.pipe.Close() }

// finish has the watchdog clean up, and waits for it.
func (w *watchdog) finish() {
	w.trigger()
	_ = w.cmd.Wait() // it fails when there was nothing to clean up
}

// dismiss ends the watchdog without cleaning up.
func (w *watchdog) dismiss() error {
	err := w.cmd.Process.Kill()
	var killed *exec.ExitError
	if waitErr := w.cmd.Wait(); !errors.As(waitErr, &killed) {
		return errors.Join(err, waitErr)
	}
	return err
}

// killMarked returns a watchdog's script that kills the process group, and every
// process whose markVar is $1. It repeats, in case one had just started another.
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
