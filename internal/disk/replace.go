package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace replaces the named file with what write writes. If that fails, the file
// stays as it was. It writes a draft beside the file and renames it, so no reader sees
// half of it.
func Replace(root *os.Root, name string, mode fs.FileMode, write func(io.Writer) error) error {
	draft := filepath.Join(filepath.Dir(name), draftOf(filepath.Base(name)))
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return errors.Unwrap(err) // drop the temporary name, which the user never gave
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = root.Rename(draft, name)
	}
	if err != nil {
		return errors.Join(err, root.Remove(draft))
	}
	return nil
}

// WriteFile is Replace for a path that the user gave. If the path is a device or a
// pipe, such as /dev/stdout, it is written directly.
func WriteFile(path string, write func(io.Writer) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot write %s: %w", path, err)
		}
	}()
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return errors.Unwrap(err)
		}
		return errors.Join(write(file), file.Close())
	}
	removeDrafts(filepath.Dir(path), filepath.Base(path))
	return replacePath(path, 0o666, write)
}

// WritePrivate replaces a file that only the user may read, and flushes it to
// the disk. If the folder takes no new file, or the file cannot be renamed over
// (it may be a mount in a container), the file is written in place.
func WritePrivate(path string, data []byte) error {
	var writeErr error
	err := replacePath(path, 0o600, func(w io.Writer) error {
		_, err := w.Write(data)
		writeErr = errors.Join(err, w.(*os.File).Sync())
		return writeErr
	})
	if err != nil && writeErr == nil {
		return os.WriteFile(path, data, 0o600)
	}
	return err
}

func replacePath(path string, mode fs.FileMode, write func(io.Writer) error) error {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer root.Close()
	return Replace(root, filepath.Base(path), mode, write)
}
