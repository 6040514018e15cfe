package grader

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/taskcmd"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/suites"
)

// Setup runs a task's setup commands in the workspace, with $CASE and $WORK,
// until one fails. Its error has the end of the output.
func Setup(ctx context.Context, ws *workspace.Workspace, task suites.Task, env []string) error {
	c := taskcmd.Command(ws.Box, task, env)
	if task.WorkBin {
		c.Path = []string{path.Join(ws.Box.Work, "bin")} // safe for setup, which runs before the agent could put a program there
	}
	return runAll(ctx, ws.Box, c, task.Setup)
}

// Cleanup is Setup for the commands that follow the checks.
func (w Work) Cleanup(ctx context.Context) error {
	return runAll(ctx, w.Workspace.Box, w.command(), w.Task.Cleanup)
}

func runAll(ctx context.Context, box *sandbox.Box, c sandbox.Command, commands []string) error {
	for _, command := range commands {
		output := &clip.Buffer{Tail: evidence.Size}
		c.Stdout, c.Stderr = output, output
		code, err := taskcmd.Shell(ctx, box, c, command)
		if err == nil && code != 0 {
			err = fmt.Errorf("exit code %d", code)
		}
		if err != nil {
			return errors.Join(fmt.Errorf("%s: %w", firstLine(command), err), outputError(output.Trimmed()))
		}
	}
	return nil
}

func outputError(output string) error {
	if output == "" {
		return nil
	}
	return errors.New(output)
}

func firstLine(text string) string {
	if line, _, more := strings.Cut(strings.TrimSpace(text), "\n"); more {
		return line + " ..."
	}
	return strings.TrimSpace(text)
}
