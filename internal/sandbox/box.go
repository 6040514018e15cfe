package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/layers"
)

// Where things are, wherever paths can be remapped.
const (
	// Root is the folder under which bench mounts what it provides.
	Root     = "/sandbox"
	workPath = "/work"
	homePath = Root + "/home"
	tmpPath  = "/tmp"
)

// A Command is a program to run in a box.
type Command struct {
	Args []string
	Env  []string // NAME=value, on top of the allow-list
	Dir  string   // as the command sees it, or relative to Work; empty for Work
	// An *os.File is handed over as it is.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Mounts         []Mount  // seen by this command alone
	Path           []string // folders put first on PATH, as the command sees them
	// Clean shields the command from what earlier ones left behind. It gets a new HOME and
	// /tmp, and its PATH lacks the box's folders that they could write.
	Clean bool
	// Offline gives the command a network of its own, with only loopback. On macOS it is
	// limited to the host's loopback instead, and with --sandbox none this has no effect.
	Offline bool
}

// A Mount shows a host file or folder to a command.
type Mount struct {
	Host     string
	At       string // empty for the same path as on the host
	Writable bool
}

// Contents is what a box starts with.
type Contents struct {
	// Layers are host folders that make up the workspace, each over the one
	// before. They are never written, and must not change while the box is open.
	Layers layers.Stack
	// Files is about how many files the layers hold.
	Files int
	// Shared says that commands will run at the same time, and must see each other's
	// writes. Each command would have its own overlay mount, so the layers are copied
	// instead.
	Shared bool
	Mounts []Mount  // for every command
	Path   []string // for every command; a relative folder is within Work
}

// A Box is one run's private workspace, HOME and /tmp.
type Box struct {
	Work, Home, Tmp string // as commands see them

	sandbox   *Sandbox
	contents  Contents
	dir       string // on the host; it holds everything below
	own       privateDirs
	written   string // the whole workspace, or an overlay's upper folder
	overlay   bool
	copied    func() int64 // the size of the layers that were copied
	snapshots []string     // host folders
	used      atomic.Bool  // a command has run since the last Snapshot
	closed    sync.Once
}

// privateDirs is a HOME and a /tmp, on the host.
type privateDirs struct{ home, tmp string }

// Scratch returns a box with an empty workspace.
func (s *Sandbox) Scratch() (*Box, error) { return s.NewBox(Contents{}) }

// overlayFrom is the number of files from which a workspace is an overlay. A smaller
// one is copied, since a copy behaves more like a real folder: in an overlay,
// rename(2) refuses a folder that comes from a lower layer.
const overlayFrom = 32

// NewBox returns a box with the given contents.
func (s *Sandbox) NewBox(c Contents) (*Box, error) {
	return s.newBox(c, !c.Shared && c.Files >= overlayFrom && s.overlays())
}

func (s *Sandbox) newBox(c Contents, overlay bool) (*Box, error) {
	dir, err := s.tempRoot.newDir()
	if err != nil {
		return nil, fault.Environment("cannot make a workspace: %w", err)
	}
	b := &Box{sandbox: s, contents: c, dir: dir, written: filepath.Join(dir, "work"), overlay: overlay}
	b.copied = sync.OnceValue(func() (size int64) {
		for _, layer := range c.Layers {
			if !overlay {
				size += disk.Size(layer)
			}
		}
		return size
	})
	if err := b.fill(); err != nil {
		return nil, errors.Join(fault.Environment("cannot make a workspace: %w", err), b.Close())
	}
	b.Work = b.Inside(Mount{Host: b.written, At: workPath})
	b.Home = b.Inside(Mount{Host: b.own.home, At: homePath})
	b.Tmp = b.Inside(Mount{Host: b.own.tmp, At: tmpPath})
	return b, nil
}

func (b *Box) fill() (err error) {
	if b.own, err = b.sandbox.newPrivateDirs(b.dir); err != nil {
		return err
	}
	if err := os.Mkdir(b.written, 0o755); err != nil || b.overlay {
		return err
	}
	return b.contents.Layers.Copy(b.written)
}

func (s *Sandbox) newPrivateDirs(dir string) (privateDirs, error) {
	p := privateDirs{home: filepath.Join(dir, "home"), tmp: filepath.Join(dir, "tmp")}
	if err := errors.Join(os.Mkdir(p.home, 0o700), os.Mkdir(p.tmp, 0o700)); err != nil {
		return p, err
	}
	return p, s.policy.settings.write(p.home)
}

// HomeDir returns HOME on the host. Commands can put links there, so callers must open
// its files through an os.Root.
func (b *Box) HomeDir() string { return b.own.home }

// Inside returns the path at which commands see m.
func (b *Box) Inside(m Mount) string { return b.sandbox.Inside(m) }

// Size returns about how many bytes commands have added to the workspace, HOME and /tmp.
func (b *Box) Size() int64 { return max(0, disk.Size(b.dir)-b.copied()) }

// Run runs c and waits for it. An exit code other than 0 is no error, and a
// signal gives 128 plus its number. If ctx ends first, the error is ctx's.
// Nothing that c started outlives Run, or bench.
func (b *Box) Run(ctx context.Context, c Command) (exitCode int, err error) {
	if err := ctx.Err(); err != nil {
		return -1, err
	}
	if len(c.Args) == 0 {
		return -1, errors.New("no command to run")
	}
	b.used.Store(true)
	j, err := b.newJob(c)
	if err != nil {
		return -1, err
	}
	if c.Clean {
		defer b.sandbox.tempRoot.discard(filepath.Dir(j.own.home))
	}
	exitCode, err = b.sandbox.backend.run(ctx, j)
	if ctx.Err() != nil && (err != nil || exitCode != 0) {
		return -1, ctx.Err()
	}
	return exitCode, err
}

// Close has the box's files removed, without waiting for that.
func (b *Box) Close() error {
	b.closed.Do(func() {
		for _, dir := range append(b.snapshots, b.dir) {
			b.sandbox.tempRoot.discard(dir)
		}
	})
	return nil
}
