//go:build linux

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/testenv"
)

// Each command is killed as soon as it has begun to write.
func TestKilledOutputIsWholeOrAbsent(t *testing.T) {
	p := newProject(t, "")
	p.run(0, "bench", "--runs", "10", "--out", "r")
	for _, line := range []string{"merge r", "export r", "publish r", "analyze r --format html"} {
		t.Run(line, func(t *testing.T) {
			p := project{t, p.dir, p.marker}
			parent := t.TempDir()
			args := append(strings.Fields(line), "--out", filepath.Join(parent, "out"))
			args = append([]string{"env", "-u", "BENCH_SUITE", "bench"}, args...)
			p.killOnceItWrites(parent, args)
			killed := testenv.ReadFiles(t, parent)
			for name := range killed {
				if top, _, _ := strings.Cut(name, "/"); disk.IsDraft(top) {
					delete(killed, name)
				}
			}
			if err := os.RemoveAll(filepath.Join(parent, "out")); err != nil {
				t.Fatal(err)
			}

			p.run(0, args...)
			if diff := cmp.Diff(testenv.ReadFiles(t, parent), killed); len(killed) > 0 && diff != "" {
				t.Errorf("the output is neither whole nor absent:\n%.2000s", diff)
			}
			if entries, _ := os.ReadDir(parent); len(entries) != 1 {
				t.Errorf("the second try leaves %v", entries)
			}
		})
	}
}

func (p project) killOnceItWrites(dir string, args []string) {
	cmd, out := p.command(args...)
	if err := cmd.Start(); err != nil {
		p.Fatal(err)
	}
	written, deadline := false, time.Now().Add(time.Minute)
	for !written && time.Now().Before(deadline) {
		_ = filepath.WalkDir(dir, func(_ string, e fs.DirEntry, err error) error {
			written = written || err == nil && !e.IsDir()
			return nil
		})
	}
	_, _ = cmd.Process.Kill(), cmd.Wait() // it may have ended by now
	if !written {
		p.Fatalf("it wrote nothing:\n%s", out)
	}
}
