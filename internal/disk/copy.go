package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// CopyOptions change what Copy does.
type CopyOptions struct {
	// Link makes hard links where it can. Neither tree may be written to afterwards.
	Link bool
	// Skip leaves out a file or folder, given its slash path within the source.
	Skip func(name string, d fs.DirEntry) bool
}

// Copy copies the contents of the folder from into the folder to, replacing
// what is in the way. Execute bits and times are kept, links stay links, and
// devices, pipes and sockets are left out.
func Copy(to, from string, o CopyOptions) error {
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	files := map[string][]fs.DirEntry{} // by folder
	err := Walk(from, func(name string, e fs.DirEntry) error {
		skip := o.Skip != nil && o.Skip(name, e)
		switch {
		case skip && e.IsDir():
			return fs.SkipDir
		case e.IsDir():
			return Mkdir(filepath.Join(to, name))
		case !skip:
			files[path.Dir(name)] = append(files[path.Dir(name)], e)
		}
		return nil
	})
	if err != nil {
		return err
	}
	// The kernel lets only one thread at a time add to a folder, so the work is
	// shared out by folder.
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for dir, entries := range files {
		group.Go(func() error { return o.copyFiles(filepath.Join(to, dir), filepath.Join(from, dir), entries) })
	}
	return group.Wait()
}

func (o CopyOptions) copyFiles(toDir, fromDir string, files []fs.DirEntry) error {
	for _, e := range files {
		to, from := filepath.Join(toDir, e.Name()), filepath.Join(fromDir, e.Name())
		if o.Link && e.Type().IsRegular() && os.Link(from, to) == nil {
			continue
		}
		if err := CopyEntry(to, from, e.Type()); err != nil {
			return err
		}
	}
	return nil
}

// Mkdir makes sure that dir is a real folder, in place of any file or link.
func Mkdir(dir string) error {
	err := os.Mkdir(dir, 0o755)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if info, err := os.Lstat(dir); err != nil || info.IsDir() {
		return err
	}
	return errors.Join(os.Remove(dir), os.Mkdir(dir, 0o755))
}

// CopyEntry copies one file or link, of the given type, as Copy does.
func CopyEntry(to, from string, kind fs.FileMode) error {
	create := copyFile
	if kind&fs.ModeSymlink != 0 {
		create = copyLink
	} else if !kind.IsRegular() {
		return nil
	}
	err := create(to, from)
	if errors.Is(err, fs.ErrExist) && Remove(to) == nil {
		return create(to, from)
	}
	return err
}

// copyLink keeps the link's time, as copyFile does a file's. A copied git index holds
// that time, and git diff-index reports a link with any other as changed.
func copyLink(to, from string) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if err := os.Symlink(target, to); err != nil {
		return err
	}
	_ = setLinkTime(to, info.ModTime()) // some file systems keep no time for a link
	return nil
}

func copyFile(to, from string) error {
	// O_NONBLOCK saves four system calls a file, in which Go would set and clear it.
	src, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer src.Close()
	info, err := src.Stat()
	if err != nil {
		return err
	}
	dst, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	if _, err = io.CopyN(dst, src, info.Size()); err != nil {
		return errors.Join(err, dst.Close())
	}
	return errors.Join(dst.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}
