package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/shell"
)

// A container runs each command in a new docker or podman container. The image
// takes the place of the host's system folders and toolchains.
type container struct {
	engine, image string
	user          []string // the options that make the box's files the user's own
}

// envPath is a script that sets the job's variables. If they were passed as options,
// they would show in the host's process list, and PATH could not extend the image's
// own.
const envPath = Root + "/env"

// engineFailed is the exit code by which both engines report a fault of their own.
const engineFailed = 125

func openContainer(ctx context.Context, kind, image string) (backend, error) {
	engine, err := exec.LookPath(kind)
	if err != nil {
		return nil, fault.Environment("--sandbox %s: %[1]s is not on PATH; install it, or choose another sandbox", kind)
	}
	c := &container{engine: engine, image: image}
	switch uid := os.Geteuid(); {
	case kind == "podman" && uid > 0:
		c.user = []string{"--userns=keep-id"}
	case kind == "docker" && rootlessDocker(ctx, engine):
		c.user = []string{"--user=0:0"}
	case uid >= 0:
		c.user = []string{fmt.Sprintf("--user=%d:%d", uid, os.Getegid())}
	}
	return c, nil
}

func rootlessDocker(ctx context.Context, engine string) bool {
	out, _ := exec.CommandContext(ctx, engine, "info", "--format", "{{.SecurityOptions}}").Output()
	return bytes.Contains(out, []byte("rootless"))
}

func (c *container) close() error { return nil }

func (c *container) run(ctx context.Context, j *job) (int, error) {
	name := "bench-" + strings.ToLower(rand.Text())
	env := filepath.Join(j.box.dir, name)
	script, err := envScript(j)
	if err != nil {
		return -1, err
	}
	if err := os.WriteFile(env, script, 0o600); err != nil {
		return -1, err
	}
	defer os.Remove(env)
	// The client is killed first, so that it cannot start the container afterwards.
	watchdog, err := startWatchdog(`[ -z "$group" ] || kill -s KILL -- "-$group"; "$1" kill "$2"; "$1" rm --force "$2"`, c.engine, name)
	if err != nil {
		return -1, err
	}
	cmd := exec.Command(c.engine, c.args(j, name, env)...)
	if err := j.start(cmd); err != nil {
		return -1, errors.Join(fault.Environment("cannot start %s: %w", c.engine, err), watchdog.dismiss())
	}
	if _, err := fmt.Fprintln(watchdog.pipe, cmd.Process.Pid); err != nil {
		_ = cmd.Process.Kill()
	}
	code, err := wait(ctx, cmd, watchdog.trigger)
	if code == engineFailed {
		err = notStarted(filepath.Base(c.engine), j)
	}
	if ctx.Err() != nil || code != 0 || err != nil {
		watchdog.finish()
		return code, err
	}
	return code, watchdog.dismiss()
}

func (c *container) args(j *job, name, env string) []string {
	network := "host"
	if j.Offline {
		network = "none"
	}
	args := append([]string{
		"run", "--rm", "--interactive", "--name", name, "--network", network, "--workdir", j.Dir, "--entrypoint", shellPath,
		"--cap-drop=ALL", "--security-opt=no-new-privileges", "--security-opt=label=disable", "--log-driver=none",
	}, c.user...)
	mounts := []Mount{{j.box.written, workPath, true}, {j.own.home, homePath, true}, {j.own.tmp, tmpPath, true}, {env, envPath, false}}
	for _, r := range j.box.sandbox.policy.rules() {
		if !r.hide {
			mounts = append(mounts, Mount{Host: r.real, At: relocate(r.path)})
		}
	}
	for _, m := range append(mounts, j.Mounts...) {
		args = append(args, "--mount", bindOption(m.Host, j.box.Inside(m), m.Writable))
	}
	return slices.Concat(args, []string{c.image, "-c", ". " + envPath + `; "$@"; exit`, "sh"}, j.Args)
}

// bindOption returns the value of --mount, which both engines read as CSV.
func bindOption(host, at string, writable bool) string {
	fields := []string{"type=bind", "source=" + host, "target=" + at}
	if !writable {
		fields = append(fields, "readonly")
	}
	var b strings.Builder
	_ = csv.NewWriter(&b).WriteAll([][]string{fields}) // a Builder cannot fail
	return strings.TrimSuffix(b.String(), "\n")
}

func envScript(j *job) ([]byte, error) {
	var script bytes.Buffer
	for _, v := range j.Env {
		name, value, _ := strings.Cut(v, "=")
		if !syntax.ValidName(name) {
			return nil, fmt.Errorf("%q is no name for a variable; use letters, digits and _", name)
		}
		fmt.Fprintf(&script, "export %s=%s\n", name, shell.Quote(value))
	}
	if len(j.Path) > 0 {
		fmt.Fprintf(&script, "export PATH=%s:\"$PATH\"\n", shell.Quote(strings.Join(j.Path, ":")))
	}
	fmt.Fprintf(&script, "export %s=\"$PATH\"\n", pathCopyVar)
	return script.Bytes(), nil
}

func (s *Sandbox) lookInImage(ctx context.Context, program string) (string, error) {
	out, code, err := s.probe(ctx, Contents{}, false, `command -v "$1"`, program)
	if err == nil && code != 0 {
		err = fmt.Errorf("%s is not in the image %s: %w", program, s.image, exec.ErrNotFound)
	}
	if err != nil {
		return "", err
	}
	return out[strings.LastIndexByte(out, '\n')+1:], nil // after the engine's warnings
}
