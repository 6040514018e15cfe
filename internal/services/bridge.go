package services

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"time"
)

// bridge runs a service in a network of its own, and carries connections from
// a socket file to its port. The file appears once the port answers.
func bridge(socket, port string, args []string) error {
	service := exec.Command(args[0], args[1:]...)
	service.Stdout, service.Stderr = os.Stdout, os.Stderr
	ended := make(chan error, 2)
	go func() { ended <- service.Run() }()
	go func() { ended <- forward(socket, loopback(port)) }()
	return <-ended
}

func forward(socket string, dial dialer) error {
	ctx := context.Background()
	if err := dial.await(ctx); err != nil {
		return err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	for {
		outer, err := listener.Accept()
		if err != nil {
			return err
		}
		go func() {
			defer outer.Close()
			if inner, err := dial(ctx); err == nil {
				defer inner.Close()
				splice(outer, inner)
			}
		}()
	}
}

// splice copies both ways until one side ends.
func splice(a, b net.Conn) {
	ended := make(chan struct{}, 2)
	forwardAll := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // the other end learns of a fault when its connection closes
		ended <- struct{}{}
	}
	go forwardAll(a, b)
	go forwardAll(b, a)
	<-ended
}

// A dialer connects to one service.
type dialer func(context.Context) (net.Conn, error)

// loopback dials a port on either loopback address: "localhost" is ::1 to Node.
func loopback(port string) dialer {
	return func(ctx context.Context) (net.Conn, error) {
		var d net.Dialer
		if conn, err := d.DialContext(ctx, "tcp", "127.0.0.1:"+port); err == nil {
			return conn, nil
		}
		return d.DialContext(ctx, "tcp", "[::1]:"+port)
	}
}

func (d dialer) answers(ctx context.Context) bool {
	conn, err := d(ctx)
	return err == nil && conn.Close() == nil
}

// await returns when the service answers.
func (d dialer) await(ctx context.Context) error {
	for !d.answers(ctx) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}
