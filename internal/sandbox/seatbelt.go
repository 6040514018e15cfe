package sandbox

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/fault"
)

// seatbelt is the sandbox of macOS. It cannot remap paths: it only forbids them.
type seatbelt struct{}

func (seatbelt) run(ctx context.Context, j *job) (int, error) {
	return runOnHost(ctx, j, []string{"/usr/bin/sandbox-exec", "-p", seatbeltProfile(j)})
}

func (seatbelt) close() error { return nil }

//go:embed mktemp.sh
var mktempScript []byte

// wrapMktemp puts a mktemp that follows TMPDIR on PATH, just before the system's. The
// folder that the system's would use holds the temporary files of all the user's
// programs, so it cannot be opened to commands.
func (s *Sandbox) wrapMktemp() error {
	dir, err := s.TempDir()
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "mktemp"), mktempScript, 0o700)
	}
	if err != nil {
		return fault.Environment("cannot prepare the sandbox: %w", err)
	}
	if p := s.policy; p.show(dir) {
		p.path = slices.Insert(p.path, max(0, slices.Index(p.path, "/usr/bin")), dir)
	}
	return nil
}

// seatbeltBase forbids files, and the ways to have a program outside the
// sandbox act. Of the rules that match, the last wins. Metadata stays readable
// because finding one's own path needs that of every parent.
const seatbeltBase = `(version 1)
(allow default)
(deny file-read* file-write* appleevent-send lsopen job-creation signal)
(allow signal (target same-sandbox))
(allow file-read-metadata)
(allow file-read* (literal "/") (subpath "/dev"))
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))
(deny network-outbound (remote unix-socket))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
`

const seatbeltOffline = `(deny network-outbound (remote ip))
(allow network-outbound (remote ip "localhost:*"))
`

func seatbeltProfile(j *job) string {
	var p strings.Builder
	p.WriteString(seatbeltBase)
	for _, r := range j.box.sandbox.policy.rules() {
		if r.hide {
			fmt.Fprintf(&p, "(deny file-read* %s)\n(allow file-read-metadata %[1]s)\n", subpath(r.real))
		} else {
			fmt.Fprintf(&p, "(allow file-read* %s)\n", subpath(r.real))
		}
	}
	own := []Mount{{Host: j.box.written, Writable: true}, {Host: j.own.home, Writable: true}, {Host: j.own.tmp, Writable: true}}
	for _, m := range append(own, j.Mounts...) {
		filter := subpath(disk.Real(m.Host))
		fmt.Fprintf(&p, "(allow file-read* %s)\n(allow network-outbound (remote unix-socket %[1]s))\n", filter)
		if m.Writable {
			fmt.Fprintf(&p, "(allow file-write* %s)\n", filter)
		}
	}
	if j.Offline {
		p.WriteString(seatbeltOffline)
	}
	return p.String()
}

func subpath(path string) string {
	return `(subpath "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `")`
}
