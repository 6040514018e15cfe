package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bench/bench/internal/testenv"
)

func TestCopyFollowsNoLinkButItsSource(t *testing.T) {
	dir := testenv.Files{"real/a/b": "1", "real/link": "-> a", "real/skip/c": "2", "from": "-> real"}.Write(t)
	to := t.TempDir()
	err := Copy(to, filepath.Join(dir, "from"), CopyOptions{Skip: func(name string, _ fs.DirEntry) bool { return name == "skip" }})
	if got, want := testenv.ReadFiles(t, to), (testenv.Files{"a/b": "1", "link": "-> a"}); err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestWritePrivateLeavesOneFileThatOnlyTheUserReads(t *testing.T) {
	dir := testenv.Files{"login": "old"}.Write(t)
	path := filepath.Join(dir, "login")
	if err := WritePrivate(path, []byte("new")); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(path)
	if got := testenv.ReadFiles(t, dir); err != nil || info.Mode() != 0o600 || !cmp.Equal(got, testenv.Files{"login": "new"}) {
		t.Errorf("got %v, %v, %v", got, info, err)
	}
}
