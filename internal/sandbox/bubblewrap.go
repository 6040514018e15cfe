package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/fault"
)

type bubblewrap struct {
	program string
	mark    string
	// watchdog kills a sandbox if bench dies in the instant before bwrap's
	// --die-with-parent takes effect.
	watchdog *watchdog
}

func openBubblewrap(mark string) (backend, error) {
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, fault.Environment("the sandbox needs bubblewrap: install it (apt install bubblewrap, dnf install bubblewrap), or %s", otherSandboxes)
	}
	watchdog, err := startWatchdog(killMarked(), mark)
	return &bubblewrap{program: program, mark: markVar + "=" + mark, watchdog: watchdog}, err
}

func (b *bubblewrap) close() error { return b.watchdog.dismiss() }

// run starts the job under a shell that is PID 1 of a new PID namespace. When PID 1
// ends, the kernel kills all other processes there before it can be reaped, so nothing
// is left once bwrap exits. By default bwrap supplies PID 1 itself, but then does not
// wait for it.
func (b *bubblewrap) run(ctx context.Context, j *job) (int, error) {
	options, err := b.options(j)
	if err != nil {
		return -1, fault.Environment("cannot prepare the sandbox: %w", err)
	}
	cmd := exec.Command(b.program, slices.Concat([]string{"--args", "3", "--", shellPath, "-c", `"$@"; exit`, "sh"}, j.Args)...)
	// The job's variables are passed as --setenv options, so that one such as LD_PRELOAD
	// does not act on bwrap itself, outside the sandbox.
	cmd.Env = []string{b.mark}
	reports, err := startWithOptions(j, cmd, options)
	if err != nil {
		return -1, fault.Environment("cannot start bubblewrap: %w", err)
	}
	defer reports.Close()
	// bwrap reports the child's PID when it starts, and the exit code when it ends. If a
	// report is missing, bwrap has failed, and has said why on stderr.
	var status struct {
		PID      int  `json:"child-pid"`
		ExitCode *int `json:"exit-code"`
	}
	decoder, first := json.NewDecoder(reports), cmd.Process
	if decoder.Decode(&status) == nil && status.PID > 0 {
		if p, err := os.FindProcess(status.PID); err == nil {
			first = p
		}
	}
	code, err := wait(ctx, cmd, func() { _ = first.Kill() })
	if err == nil && (decoder.Decode(&status) != nil || status.ExitCode == nil) {
		err = notStarted("bubblewrap", j)
	}
	return code, err
}

// startWithOptions hands bwrap its options through a pipe, which keeps them out
// of /proc, and returns the pipe on which bwrap reports.
func startWithOptions(j *job, cmd *exec.Cmd, options []string) (reports *os.File, err error) {
	optionsIn, optionsOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer optionsOut.Close()
	reports, reportsOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, optionsIn.Close())
	}
	cmd.ExtraFiles = []*os.File{optionsIn, reportsOut}
	if err := errors.Join(j.start(cmd), optionsIn.Close(), reportsOut.Close()); err != nil {
		return nil, errors.Join(err, reports.Close())
	}
	// This fails only if bwrap has exited, which its reports show.
	_, _ = optionsOut.WriteString("--json-status-fd\x004\x00" + strings.Join(options, "\x00") + "\x00")
	return reports, nil
}

func (b *bubblewrap) options(j *job) ([]string, error) {
	o := []string{"--unshare-all", "--die-with-parent", "--as-pid-1", "--cap-drop", "ALL", "--chdir", j.Dir}
	if !j.Offline {
		o = append(o, "--share-net")
	}
	o = append(o, "--proc", "/proc", "--dev", "/dev", "--bind", j.own.tmp, tmpPath, "--bind", j.own.home, homePath)
	o = append(o, "--dir", "/var/tmp")
	if os.Geteuid() == 0 {
		// Root may write the kernel's settings even with no capabilities.
		o = append(o, "--ro-bind", "/proc/sys", "/proc/sys")
	}
	policy := j.box.sandbox.policy
	for _, r := range policy.rules() {
		o = append(o, r.bubblewrap()...)
	}
	workspace, err := j.box.workspaceOptions()
	o = append(o, workspace...)
	for _, m := range j.Mounts {
		bind := "--ro-bind"
		if m.Writable {
			bind = "--bind"
		}
		o = append(o, bind, m.Host, j.box.Inside(m))
	}
	system := policy.searchPath()
	for i, dir := range system {
		system[i] = relocate(dir)
	}
	for _, v := range j.environ(system) {
		if name, value, _ := strings.Cut(v, "="); name != "" {
			o = append(o, "--setenv", name, value)
		}
	}
	return o, err
}

func (r rule) bubblewrap() []string {
	at := relocate(r.path)
	switch {
	case r.link != "":
		return []string{"--symlink", r.link, at}
	case !r.hide:
		return []string{"--ro-bind-try", r.real, at}
	}
	// The path is checked for every command, since the results folder does not yet exist
	// when the policy is made.
	if info, err := os.Stat(r.real); err != nil {
		return nil
	} else if info.IsDir() {
		return []string{"--tmpfs", at}
	}
	return []string{"--dev-bind", os.DevNull, at}
}

func (b *Box) workspaceOptions() ([]string, error) {
	if !b.overlay {
		return []string{"--bind", b.written, workPath}, nil
	}
	var o []string
	for _, layer := range b.contents.Layers {
		o = append(o, "--overlay-src", layer)
	}
	spare, err := os.MkdirTemp(b.dir, "")
	return append(o, "--overlay", b.written, spare, workPath), err
}

// relocate returns where a host path is shown: at the same path, unless the box
// needs that for itself.
func relocate(host string) string {
	if disk.Within(workPath, host) || disk.Within(Root, host) {
		return filepath.Join(Root, "host", host)
	}
	return host
}
