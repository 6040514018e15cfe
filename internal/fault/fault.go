// Package fault attaches an exit code to an error, at the place that knows what went
// wrong. An error without one counts as a mistake in the command line or its input.
package fault

import (
	"context"
	"errors"
	"fmt"
	"syscall"
)

// The exit codes.
const (
	ExitFailed      = 1
	ExitUsage       = 2
	ExitEnvironment = 3
	ExitInterrupted = 130
)

type marked struct {
	error
	code int
}

func (m marked) Unwrap() error { return m.error }

// Environment formats an error that lies with the machine or a service: login, quota,
// network, sandbox, build, or a missing agent or judge.
func Environment(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), ExitEnvironment}
}

// Failed formats an error for when bench worked and the result is bad: a gate did not
// hold, a recording is damaged, or an experiment is invalid.
func Failed(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), ExitFailed}
}

// ExitCode returns the exit code for err.
func ExitCode(err error) int {
	var m marked
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		return ExitInterrupted
	case errors.As(err, &m):
		return m.code
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return ExitEnvironment
	}
	return ExitUsage
}
