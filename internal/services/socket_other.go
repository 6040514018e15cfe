//go:build !linux

package services

import (
	"context"
	"errors"
	"net"
)

// socketFile cannot reach a socket in a container, which here runs in a virtual machine.
func socketFile(string) dialer {
	return func(context.Context) (net.Conn, error) { return nil, errors.ErrUnsupported }
}
