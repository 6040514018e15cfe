// Package taskcmd holds what the suite's own commands share: setup, graders
// and services all run with the task's hidden files, out of the agent's sight.
package taskcmd

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/suites"
)

// Command returns a command with $WORK and $CASE, for the caller to complete.
func Command(box *sandbox.Box, task suites.Task, env []string) sandbox.Command {
	c := sandbox.Command{Clean: true, Env: append(slices.Clone(env), "WORK="+box.Work, "CASE="+Case(box, task))}
	if task.Case != "" {
		c.Mounts = []sandbox.Mount{caseMount(task)}
	}
	return c
}

// shellTime bounds one setup, cleanup or solution command.
const shellTime = 15 * time.Minute

// Shell runs a line of shell as c, and returns its exit code.
func Shell(ctx context.Context, box *sandbox.Box, c sandbox.Command, line string) (int, error) {
	limited, cancel := context.WithTimeout(ctx, shellTime)
	defer cancel()
	c.Args = []string{"/bin/sh", "-c", line}
	code, err := box.Run(limited, c)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		err = fmt.Errorf("still running after %s", shellTime)
	}
	return code, err
}

// Case returns the value of $CASE. For a task with no such folder it is a path
// that does not exist, since an empty one would make "$CASE/bin" mean /bin.
func Case(box *sandbox.Box, task suites.Task) string {
	if task.Case == "" {
		return caseMount(task).At
	}
	return box.Inside(caseMount(task))
}

func caseMount(task suites.Task) sandbox.Mount { return sandbox.Mount{Host: task.Case, At: "/case"} }
