// Package sandbox runs commands where they see a workspace, the system's programs, and
// nothing else of the user's.
//
// One policy says what is visible, and each backend enforces it in its own way. The
// policy lists what to let in, since a list of what to keep out would leak whatever
// nobody thought of.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/bench/bench/internal/cache"
	"github.com/bench/bench/internal/fault"
)

// Options choose a sandbox.
type Options struct {
	Kind  string // auto (or empty), none, docker or podman
	Image string // for docker and podman
	// Hide lists host files and folders that commands must not see, even under
	// a system folder or on PATH: the suite, the skills, the results and a local
	// target. The home, the current folder and the cache are always hidden.
	Hide []string
}

// A Sandbox makes boxes. It is safe for concurrent use.
type Sandbox struct {
	name    string
	image   string
	backend backend
	// remaps says that a host folder can be shown at another path.
	remaps   bool
	policy   *policy
	tempRoot *tempRoot
	// overlays reports whether a workspace can be an overlay mount.
	overlays func() bool
}

// A backend is one way to confine a command.
type backend interface {
	// run returns when the job and all that it started have ended.
	run(ctx context.Context, j *job) (exitCode int, err error)
	close() error
}

// Open picks a sandbox and checks that it works.
func Open(ctx context.Context, o Options) (*Sandbox, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	cacheDir, err := cache.Dir("")
	if err != nil {
		return nil, fault.Environment("cannot use the cache: %w; set BENCH_CACHE to a folder that you can write", err)
	}
	s := &Sandbox{image: o.Image}
	if s.tempRoot, err = openTempRoot(); err != nil {
		return nil, fault.Environment("no room for workspaces: %w; set TMPDIR to a folder that you can write", err)
	}
	s.policy = newPolicy(append([]string{cacheDir, s.tempRoot.dir}, o.Hide...), o.Image == "")
	s.overlays = sync.OnceValue(s.tryOverlay)
	if err := s.choose(ctx, o.Kind); err != nil {
		return nil, errors.Join(err, s.tempRoot.close())
	}
	if err := s.selfCheck(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Check reports options that make no sense, without opening anything.
func (o Options) Check() error {
	switch o.Kind {
	case "", "auto", "none":
		if o.Image != "" {
			return errors.New("--image needs --sandbox docker or --sandbox podman")
		}
	case "docker", "podman":
		if o.Image == "" || o.Image[0] == '-' {
			return fmt.Errorf("--sandbox %s needs --image, with the agent installed in that image", o.Kind)
		}
	default:
		return fmt.Errorf("--sandbox must be auto, none, docker or podman, not %q", o.Kind)
	}
	return nil
}

func (s *Sandbox) choose(ctx context.Context, kind string) (err error) {
	switch {
	case kind == "none":
		s.name, s.backend = kind, unconfined{}
	case s.image != "":
		s.name, s.remaps = kind, true
		s.backend, err = openContainer(ctx, kind, s.image)
	case runtime.GOOS == "linux":
		s.name, s.remaps = "bubblewrap", true
		s.backend, err = openBubblewrap(s.tempRoot.id())
	case runtime.GOOS == "darwin":
		s.name, s.backend = "seatbelt", seatbelt{}
		err = s.wrapMktemp()
	default:
		err = fault.Environment("%s has no built-in sandbox; run bench in WSL 2, or %s", runtime.GOOS, otherSandboxes)
	}
	return err
}

const otherSandboxes = "use --sandbox docker or podman with --image, or --sandbox none to give the agent all your files"

// Name returns bubblewrap, seatbelt, docker, podman or none.
func (s *Sandbox) Name() string { return s.name }

// Isolates reports whether Command.Offline gives a command a network of its own.
func (s *Sandbox) Isolates() bool { return s.remaps }

// Image returns the container's image, if there is one.
func (s *Sandbox) Image() string { return s.image }

// Secrets returns the passwords in the user's proxy settings. Every command is given
// them, so they must be blanked in whatever is stored.
func (s *Sandbox) Secrets() []string { return proxyPasswords() }

// Inside returns the path at which commands see m.
func (s *Sandbox) Inside(m Mount) string {
	if !s.remaps {
		return m.Host
	}
	return cmp.Or(m.At, relocate(m.Host))
}

// TempDir makes a host folder that no command sees unless it is mounted. It is
// removed with the sandbox, or by a later bench if this one is killed.
func (s *Sandbox) TempDir() (string, error) { return s.tempRoot.newDir() }

// LookPath returns the path at which commands find a program. The program and
// its install are visible to every command from then on.
func (s *Sandbox) LookPath(ctx context.Context, program string) (string, error) {
	if s.image != "" {
		return s.lookInImage(ctx, program)
	}
	host, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	if host, err = filepath.Abs(host); err != nil {
		return "", err
	}
	return s.Inside(Mount{Host: s.policy.showProgram(host)}), nil
}

// ShowInstalled is LookPath for a file of an install, such as a virtual
// environment or node_modules. For any other file it returns "".
func (s *Sandbox) ShowInstalled(file string) string {
	if s.image != "" || installOf(filepath.Dir(file)) == "" {
		return ""
	}
	return s.Inside(Mount{Host: s.policy.showProgram(file)})
}

// Close waits until the boxes' files are removed. Close the boxes first.
func (s *Sandbox) Close() error { return errors.Join(s.backend.close(), s.tempRoot.close()) }
