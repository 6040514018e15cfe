package sandbox

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/bench/bench/internal/fault"
)

// checkScript must be able to write its own folders, and must not see the file $1.
const checkScript = `for dir in . "$HOME" "$TMPDIR"; do : >"$dir/check" || exit; done
if (: <"$1") 2>/dev/null; then echo "a file outside the sandbox can be read"; exit 1; fi`

func (s *Sandbox) selfCheck(ctx context.Context) error {
	if s.name == "none" {
		return nil
	}
	out, code, err := s.probe(ctx, Contents{}, false, checkScript, filepath.Join(s.tempRoot.dir, ownerFile))
	if err == nil && code == 0 || err != nil && !errors.Is(err, errNotStarted) {
		return err
	}
	remedy := "Check that the image exists and has " + shellPath + ", and that " + s.name + " can run it"
	switch s.name {
	case "bubblewrap":
		remedy = "It needs user namespaces, which Ubuntu 24.04 and most containers forbid: allow them (docs/sandbox.md says how), or " + otherSandboxes
	case "seatbelt":
		remedy = "It cannot start inside another sandbox: run bench from a plain terminal, or " + otherSandboxes
	}
	return fault.Environment("the %s sandbox does not work here (exit code %d): %s\n%s", s.name, code, out, remedy)
}

// tryOverlay reports whether overlay mounts work here, by removing and remaking a
// folder in one. They need bubblewrap 0.11, Linux 5.11, and a temporary folder on a
// file system that can hold an upper layer.
func (s *Sandbox) tryOverlay() bool {
	if s.name != "bubblewrap" || os.Getenv("BENCH_OVERLAY") == "0" {
		return false
	}
	layer, err := s.TempDir()
	if err != nil || os.MkdirAll(filepath.Join(layer, "a", "b"), 0o755) != nil {
		return false
	}
	_, code, err := s.probe(context.Background(), Contents{Layers: []string{layer}}, true, `rm -r a && mkdir a && [ ! -e a/b ]`)
	return err == nil && code == 0
}

// probe runs a script in a box of its own, and returns what it printed.
func (s *Sandbox) probe(ctx context.Context, c Contents, overlay bool, script string, args ...string) (string, int, error) {
	b, err := s.newBox(c, overlay)
	if err != nil {
		return "", -1, err
	}
	defer b.Close()
	var out bytes.Buffer
	code, err := b.Run(ctx, Command{Args: append([]string{shellPath, "-c", script, "sh"}, args...), Stdout: &out, Stderr: &out})
	return strings.TrimSpace(out.String()), code, err
}
