package agent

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
	"github.com/bench/bench/record"
)

// The run's HOME belongs to the agent, which can put links and pipes in it.
// Everything here therefore goes through os.Root, and opens only plain files.

// home returns the path at which the program sees a file in its HOME.
func (l *launch) home(name string) string { return path.Join(l.Box.Home, name) }

// write replaces a file in the run's HOME at one stroke.
func (l *launch) write(name string, data []byte, mode fs.FileMode) error {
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

// writeSettings writes JSON, or TOML if the name says so.
func (l *launch) writeSettings(name string, s settings) error {
	l.agent.keepSecrets(s)
	encode := json.Marshal
	if path.Ext(name) == ".toml" {
		encode = toml.Marshal
	}
	data, err := encode(s)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return l.write(name, data, 0o600)
}

// copyIn copies one of the user's files to the run's HOME, and returns what it
// holds; nil if there is no such file.
func (l *launch) copyIn(file, name string) ([]byte, error) {
	info, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fault.Environment("cannot read the agent's settings: %w", err)
	}
	return data, l.write(name, data, 0o600|info.Mode()&0o100)
}

// open opens a plain file in the run's HOME.
func (l *launch) open(name string) (*os.File, error) {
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

// logs returns the files with the extension .jsonl under a folder of the run's HOME.
func (l *launch) logs(dir string) (names []string) {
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

// readLog hands each record of a log to each, and passes over lines of another
// shape. It reports whether the log was read to its end.
func readLog[T any](l *launch, name string, each func(*T)) bool {
	file, err := l.open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	return readRecords(file, each)
}

func readRecords[T any](r io.Reader, each func(*T)) bool {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, MaxLine)
	for lines.Scan() {
		if v := new(T); unmarshal(lines.Bytes(), v) == nil {
			each(v)
		}
	}
	return lines.Err() == nil
}

// known returns u for Observed, where all zeros would mean a free run.
func known(u record.Usage) *record.Usage {
	if u.Total() <= 0 {
		return nil
	}
	return &u
}
