//go:build unix

package disk

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// A copied git index has each link's time, so git takes a link with another for changed.
func TestCopyKeepsTheTimeOfALink(t *testing.T) {
	from, to := t.TempDir(), t.TempDir()
	link, made := filepath.Join(from, "link"), time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	if err := errors.Join(os.Symlink("nowhere", link), setLinkTime(link, made), Copy(to, from, CopyOptions{})); err != nil {
		t.Fatal(err)
	}
	info, err := os.Lstat(filepath.Join(to, "link"))
	if err != nil {
		t.Fatal(err)
	}
	if !info.ModTime().Equal(made) {
		t.Errorf("the copy has the time %v, want %v", info.ModTime(), made)
	}
}
