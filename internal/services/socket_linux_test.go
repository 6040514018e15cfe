package services

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSocketFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("long", 40))
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	listener, err := net.Listen("unix", "s")
	if err = errors.Join(err, os.Symlink("s", "link")); err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if !socketFile(filepath.Join(dir, "s")).answers(t.Context()) {
		t.Error("a socket with a long path does not answer")
	}
	if socketFile(filepath.Join(dir, "link")).answers(t.Context()) {
		t.Error("a link was followed")
	}
}
