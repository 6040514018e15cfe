package layers

import "golang.org/x/sys/unix"

// isOpaque recognises how an overlay marks a folder that replaces the ones below it.
func isOpaque(dir string) bool {
	var value [1]byte
	n, err := unix.Lgetxattr(dir, "user.overlay.opaque", value[:])
	return err == nil && n == 1 && value[0] == 'y'
}

// makeWhiteout marks a file as deleted. Every kernel that lets a user mount an
// overlay lets that user make this device.
func makeWhiteout(host string) error { return unix.Mknod(host, unix.S_IFCHR, 0) }
