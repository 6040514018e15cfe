package resultdir

import (
	"errors"
	"path"
	"syscall"
)

// reserveSize is room for several runs of the usual size.
const reserveSize = 8 << 20

var reserveFile = path.Join(draftsDir, "reserve")

// reserve sets room aside, so that when the disk fills, the runs that are
// already paid for can still be saved. It takes at most half of what is free.
func (w *Writer) reserve() {
	file, err := w.root.Create(reserveFile)
	if err != nil {
		return
	}
	defer file.Close()
	zeros := make([]byte, 64<<10)
	for size := 0; size < reserveSize; {
		n, err := file.Write(zeros)
		size += n
		if err != nil {
			_ = file.Truncate(int64(size / 2)) // withRoom frees the rest if need be
			return
		}
	}
}

// withRoom calls write, and again with the reserve given up if the disk is full.
func (w *Writer) withRoom(write func() error) error {
	err := write()
	if !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EDQUOT) {
		return err
	}
	w.full.Store(true)
	// Once makes other callers wait, since the file's name goes before its space is free.
	w.release.Do(func() { _ = w.root.RemoveAll(reserveFile) }) // if that fails, so does write
	return write()
}

// Full reports whether the reserve has been drawn on, so that no more work
// should be started.
func (w *Writer) Full() bool { return w.full.Load() }
