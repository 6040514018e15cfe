package services

import (
	"context"
	"fmt"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/sandbox"
)

// logSize is how much of a program's output an error shows.
const logSize = 2000

// A process is a service or stdio server that runs until the Services close.
type process struct {
	// alive ends when the program does, with a cause that says how.
	alive context.Context
	log   *clip.Buffer
}

func (s *Services) spawn(box *sandbox.Box, c sandbox.Command) process {
	// The program must outlive the caller's context, which may cover only its start.
	running, stop := context.WithCancel(context.Background())
	alive, ended := context.WithCancelCause(context.Background())
	p := process{alive, &clip.Buffer{Tail: logSize}}
	c.Stderr = p.log
	if c.Stdout == nil {
		c.Stdout = p.log
	}
	go func() {
		code, err := box.Run(running, c)
		if err == nil {
			err = fmt.Errorf("it ended with exit code %d", code)
		}
		ended(err)
	}()
	s.onClose(func() error {
		stop()
		<-alive.Done()
		return nil
	})
	return p
}

// await runs ready until it succeeds, the program ends or startTimeout passes.
func (p process) await(parent context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(parent, startTimeout, errStartTimeout)
	defer cancel()
	defer context.AfterFunc(p.alive, cancel)()
	err := ready(ctx)
	switch {
	case err == nil:
		return nil
	case parent.Err() != nil:
		return parent.Err()
	case p.alive.Err() != nil:
		err = context.Cause(p.alive)
	case ctx.Err() != nil:
		err = errStartTimeout
	}
	if log := p.log.Trimmed(); log != "" {
		return fmt.Errorf("%w; its output ends:\n%s", err, log)
	}
	return err
}
