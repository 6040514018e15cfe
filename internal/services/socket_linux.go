package services

import (
	"context"
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// socketFile dials a socket that a sandboxed program made. It opens the path first and
// dials the descriptor. That follows no link that the program may have put there, and
// avoids the limit of 108 bytes on a socket's path.
func socketFile(path string) dialer {
	return func(ctx context.Context) (net.Conn, error) {
		file, err := os.OpenFile(path, unix.O_PATH|unix.O_NOFOLLOW, 0)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return new(net.Dialer).DialContext(ctx, "unix", fmt.Sprint("/proc/self/fd/", file.Fd()))
	}
}
