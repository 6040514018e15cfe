package main

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
)

// interrupts turns signals into the end of a context. While agents run on a
// terminal, the first Ctrl-C only lets them finish, since they are paid for.
// Off a terminal nobody can press it twice, so the first signal ends them.
type interrupts struct {
	drain chan struct{}
	log   atomic.Pointer[func(string)] // set if the first Ctrl-C drains
}

type interruptsKey struct{}

func withInterrupts(ctx context.Context) context.Context {
	in := &interrupts{drain: make(chan struct{})}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, interruptsKey{}, in))
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		if first, log := <-signals, in.log.Load(); first == os.Interrupt && log != nil {
			close(in.drain)
			(*log)("Letting the running agents finish. Press Ctrl-C again to end them now.")
			<-signals
		}
		cancel()
		signal.Stop(signals) // a further one has its usual effect
	}()
	return ctx
}

func interruptsOf(ctx context.Context) *interrupts { return ctx.Value(interruptsKey{}).(*interrupts) }

// drainFirst is called as the agents start. From then on, the first Ctrl-C on a
// terminal lets them finish, and log is told so.
func (in *interrupts) drainFirst(log func(string)) {
	if isTerminal(os.Stdin) && isTerminal(os.Stderr) {
		in.log.Store(&log)
	}
}
