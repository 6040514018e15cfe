package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/pelletier/go-toml/v2"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
)

// The run's HOME belongs to the agent, which can put links and pipes in it.
// Everything here therefore goes through os.Root, and opens only plain files.

// HomePath returns the path at which the program sees a file in its HOME.
func (l *Launch) HomePath(name string) string { return path.Join(l.Box.Home, name) }

// WriteFile replaces a file in the run's HOME at one stroke.
func (l *Launch) WriteFile(name string, data []byte, mode fs.FileMode) error {
	root, err := os.OpenRoot(l.Box.HomeDir())
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	return disk.Replace(root, name, mode, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// WriteSettings writes JSON, or TOML if the name says so.
func (l *Launch) WriteSettings(name string, s Settings) error {
	l.Account.keepSecrets(s)
	encode := json.Marshal
	if path.Ext(name) == ".toml" {
		encode = toml.Marshal
	}
	data, err := encode(s)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return l.WriteFile(name, data, 0o600)
}

// CopyIn copies one of the user's files to the run's HOME, and returns what it
// holds; nil if there is no such file.
func (l *Launch) CopyIn(file, name string) ([]byte, error) {
	info, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fault.Environment("cannot read the agent's settings: %w", err)
	}
	return data, l.WriteFile(name, data, 0o600|info.Mode()&0o100)
}

// Open opens a plain file in the run's HOME.
func (l *Launch) Open(name string) (*os.File, error) {
	root, err := os.OpenRoot(l.Box.HomeDir())
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(fmt.Errorf("%s is not a plain file", name), file.Close())
	}
	return file, nil
}

// Logs returns the files with the extension .jsonl under a folder of the run's HOME.
func (l *Launch) Logs(dir string) (names []string) {
	root, err := os.OpenRoot(l.Box.HomeDir())
	if err != nil {
		return nil
	}
	defer root.Close()
	if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
		return nil
	}
	_ = fs.WalkDir(root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && path.Ext(name) == ".jsonl" {
			names = append(names, name)
		}
		return nil // a folder that cannot be read has no logs
	})
	return names
}

// ReadLog decodes each line of a log in the run's HOME as a T, and skips lines that do not
// decode. It reports whether the log was read to its end.
func ReadLog[T any](l *Launch, name string, each func(*T)) bool {
	file, err := l.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	return readRecords(file, each)
}

func readRecords[T any](r io.Reader, each func(*T)) bool {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, transcript.MaxLine)
	for lines.Scan() {
		if v := new(T); loose.Unmarshal(lines.Bytes(), v) == nil {
			each(v)
		}
	}
	return lines.Err() == nil
}
