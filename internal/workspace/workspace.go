package workspace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// A Workspace is one run's files, in a box of their own.
type Workspace struct {
	Box *sandbox.Box
	// Preamble is guidance that goes before the prompt; often empty.
	Preamble string

	template   *Template
	before     layers.Stack
	withdrawal func() (*withdrawal, error)
	withdrawn  []gitrepo.Edit // what WithdrawGuidance did
}

// Workspace returns a new workspace for a task. No setup command has run in it.
func (s *Template) Workspace(ctx context.Context, task suites.Task, l Layout) (*Workspace, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	in := s.inputs[task.Name]
	top := s.top(in, l)
	dir, err := top.dir()
	if err != nil {
		return nil, err
	}
	c := sandbox.Contents{
		Layers: s.under(dir),
		Files:  s.base.files + in.files, // without the guidance's, so that every condition gets a copy, or every one an overlay
		Shared: slices.ContainsFunc(task.MCP, func(m suites.MCPServer) bool { return m.Command != "" }),
		Mounts: slices.Concat(s.programs.Mounts, l.Mounts),
		Path:   slices.Concat(s.programs.Path, l.Path),
	}
	if task.Bin != "" {
		tools := sandbox.Mount{Host: task.Bin, At: toolsPath}
		c.Mounts, c.Path = append(c.Mounts, tools), slices.Insert(c.Path, 0, s.sandbox.Inside(tools))
	}
	if task.WorkBin {
		c.Path = slices.Insert(c.Path, 0, "bin")
	}
	box, err := s.sandbox.NewBox(c)
	if err != nil {
		return nil, err
	}
	return &Workspace{Box: box, Preamble: l.preamble(box.Work, c.Layers), template: s, before: c.Layers, withdrawal: top.withdrawal}, nil
}

// MarkStart makes Changes count from now, so that it leaves out what setup did. No
// command may be running.
func (w *Workspace) MarkStart() (err error) {
	w.before, err = w.Box.Snapshot()
	return err
}

// Start returns the workspace as it was at MarkStart.
func (w *Workspace) Start() layers.Stack { return w.before }

// ReadFile reads a file by its path in the workspace. No link leads outside.
func (w *Workspace) ReadFile(name string) ([]byte, error) {
	return readFile(w.Box.Files(), name, w.Box.Work)
}

func readFile(files layers.Stack, name, at string) ([]byte, error) {
	e, err := files.Stat(name, at)
	switch {
	case err != nil:
		return nil, err
	case !e.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", name)
	case e.Size() > layers.MaxRead:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, layers.MaxRead>>20)
	}
	return os.ReadFile(e.Host)
}

func readText(files layers.Stack, name string) (string, error) {
	data, err := readFile(files, name, record.Workspace)
	if err != nil {
		return "", err
	}
	return textfile.ReadAll(bytes.NewReader(data), name)
}

// Exists reports whether the workspace has a file or folder at a path.
func (w *Workspace) Exists(name string) bool {
	_, err := w.Box.Files().Stat(name, w.Box.Work)
	return err == nil
}

// Size returns about how many bytes the run has added to the disk, in its
// workspace, HOME and /tmp. It may be called while commands run.
func (w *Workspace) Size() int64 { return w.Box.Size() }

// Keep copies the workspace as it is now into the folder dir.
func (w *Workspace) Keep(dir string) error { return w.Box.Files().Copy(dir) }

// Close removes the workspace, in the background.
func (w *Workspace) Close() error { return w.Box.Close() }
