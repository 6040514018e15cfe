package suites

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/bench/bench/internal/testenv"
)

type files = testenv.Files

const greetSkill = "---\nname: greet\ndescription: Greets.\n---\nSay hello.\n"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// load writes the files to a new folder, and loads the named one.
func load(t *testing.T, name string, tree files) (suite *Suite, dir string) {
	t.Helper()
	dir = tree.Write(t)
	suite, err := Load(filepath.Join(dir, name))
	must(t, err)
	return suite, dir
}

// with returns base with more files, or other contents.
func with(base, more files) files {
	merged := maps.Clone(base)
	maps.Copy(merged, more)
	return merged
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Skip(err)
	}
}
