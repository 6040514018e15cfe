package cache

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/testenv"
)

func fillWith(t *testing.T, text string) func(string) error {
	return func(dir string) error {
		testenv.Files{"file": text}.WriteIn(t, dir)
		return nil
	}
}

func wantOnly(t *testing.T, dir string, err error, text string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if got := testenv.ReadFiles(t, dir); !maps.Equal(got, testenv.Files{"file": text}) {
		t.Errorf("%s holds %v, want only %q", dir, got, text)
	}
}

func TestManyCallersFillOnce(t *testing.T) {
	testenv.NewUser(t)
	var fills atomic.Int32
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			dir, err := Once(t.Context(), "c", "k", false, func(dir string) error {
				fills.Add(1)
				time.Sleep(30 * time.Millisecond)
				return fillWith(t, "whole")(dir)
			})
			wantOnly(t, dir, err, "whole")
		})
	}
	callers.Wait()
	if n := fills.Load(); n != 1 {
		t.Errorf("filled %d times", n)
	}
}

func TestFreshLeavesAFolderInUse(t *testing.T) {
	testenv.NewUser(t)
	old, oldErr := Once(t.Context(), "c", "k", false, fillWith(t, "old"))
	failure := errors.New("no network")
	if _, err := Once(t.Context(), "c", "k", true, func(string) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	if dir, _ := Lookup("c", "k"); dir != old {
		t.Errorf("a failed renewal left %q, want %q", dir, old)
	}
	renewed, err := Once(t.Context(), "c", "k", true, fillWith(t, "new"))
	wantOnly(t, renewed, err, "new")
	wantOnly(t, old, oldErr, "old")
}

func TestFillThatDies(t *testing.T) {
	if os.Getenv("DIE") != "" {
		_, _ = Once(t.Context(), "c", "k", false, func(dir string) error {
			testenv.Files{"half": ""}.WriteIn(t, dir)
			os.Exit(7)
			return nil
		})
	}
	testenv.NewUser(t)
	child := exec.Command(os.Args[0], "-test.run=^TestFillThatDies$")
	child.Env = append(os.Environ(), "DIE=1")
	if err := child.Run(); child.ProcessState.ExitCode() != 7 {
		t.Fatalf("the child did not die while filling: %v", err)
	}
	if dir, ok := Lookup("c", "k"); ok {
		t.Errorf("%s counts as whole", dir)
	}
	dir, err := Once(t.Context(), "c", "k", false, fillWith(t, "whole"))
	wantOnly(t, dir, err, "whole")
}

func TestUnusedEntriesGo(t *testing.T) {
	testenv.NewUser(t)
	old, _ := Once(t.Context(), "c", "old", false, fillWith(t, "old"))
	recent, err := Once(t.Context(), "c", "recent", false, fillWith(t, "recent"))
	for _, dir := range []string{old, recent} { // as if this process had ended
		lock, _ := inUse.LoadAndDelete(dir)
		err = errors.Join(err, lock.(io.Closer).Close())
	}
	err = errors.Join(err, os.Chtimes(filepath.Join(old, "..", currentFile), time.Time{}, time.Now().Add(-2*keepFor)))
	_, fillErr := Once(t.Context(), "c", "new", false, fillWith(t, "new"))
	wantOnly(t, recent, errors.Join(err, fillErr), "recent")
	if _, ok := Lookup("c", "old"); ok || disk.Exists(old) {
		t.Error("the old entry is still there")
	}
}

func TestWaitingEndsWithTheContext(t *testing.T) {
	testenv.NewUser(t)
	_, err := Once(t.Context(), "c", "k", false, func(string) error {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		defer cancel()
		_, err := Once(ctx, "c", "k", false, fillWith(t, "second"))
		return err
	})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
