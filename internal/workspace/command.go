package workspace

import (
	"context"
	"strings"
	"time"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/secret"
)

func shellArgs(command string) []string { return []string{"/bin/sh", "-c", command} }

// runLogged runs c, and if it fails returns an error that has the last lines of its output.
func runLogged(ctx context.Context, box *sandbox.Box, c sandbox.Command, limit time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	log := &clip.Buffer{Tail: 8 << 10}
	c.Stderr = log
	if c.Stdout == nil {
		c.Stdout = log
	}
	code, err := box.Run(limited, c)
	switch {
	case err != nil && ctx.Err() == nil && limited.Err() != nil:
		return fault.Environment("it was stopped after %s:\n%s", limit, lastLines(log, c.Env))
	case err == nil && code != 0:
		return fault.Environment("it exited with code %d:\n%s", code, lastLines(log, c.Env))
	}
	return err
}

// lastLines returns the end of a log, without the values of the variables in env.
func lastLines(log *clip.Buffer, env []string) string {
	const shown = 30
	lines := strings.Split(log.Trimmed(), "\n")
	var values []string
	for _, v := range env {
		_, value, _ := strings.Cut(v, "=")
		values = append(values, value)
	}
	return secret.WithoutLogins(secret.New(values...).String("  " + strings.Join(lines[max(0, len(lines)-shown):], "\n  ")))
}
