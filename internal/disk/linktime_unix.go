//go:build unix

package disk

import (
	"time"

	"golang.org/x/sys/unix"
)

// setLinkTime sets the times of a symbolic link itself, which os.Chtimes cannot.
func setLinkTime(link string, t time.Time) error {
	at := unix.NsecToTimespec(t.UnixNano())
	return unix.UtimesNanoAt(unix.AT_FDCWD, link, []unix.Timespec{at, at}, unix.AT_SYMLINK_NOFOLLOW)
}
