package attempt

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/fault"
)

// Bounds on what an agent prints. Real transcripts have a few megabytes.
const (
	maxOutput   = 512 << 20 // past this the agent is stopped
	keptOfFlood = 16 << 20  // the start of stdout that is then stored
	keptStderr  = 1 << 20   // the end of stderr that is always stored
)

// An output is an agent's stdout and stderr. They are files and not pipes, because
// Node drops piped output that is unread when it exits, and because a child process
// can hold a pipe open. The files have no name, because they may hold secrets.
type output struct{ stdout, stderr disk.Temp }

func newOutput() (*output, error) {
	stdout, errOut := disk.NewTemp()
	stderr, errErr := disk.NewTemp()
	o := &output{stdout, stderr}
	if err := cmp.Or(errOut, errErr); err != nil {
		o.close()
		return nil, noRoom(err)
	}
	return o, nil
}

func (o *output) close() { _, _ = o.stdout.Close(), o.stderr.Close() }

func noRoom(err error) error {
	return fault.Environment("%s has no room for workspaces (%w); free some, or set TMPDIR", os.TempDir(), err)
}

// stat returns a file's size, and when it was last written to.
func stat(file disk.Temp) (int64, time.Time) {
	info, err := file.Stat()
	if err != nil {
		return 0, time.Time{}
	}
	return info.Size(), info.ModTime()
}

// flooded reports whether the agent has printed more than it may.
func (o *output) flooded() bool {
	out, _ := stat(o.stdout)
	errs, _ := stat(o.stderr)
	return out+errs > maxOutput
}

// transcript returns the part of stdout that is stored.
func (o *output) transcript() io.Reader {
	size, _ := stat(o.stdout)
	if o.flooded() {
		size = min(size, keptOfFlood)
	}
	return io.NewSectionReader(o.stdout, 0, size)
}

// stderrEnd returns the end of stderr. It starts at the start of a line, because a
// secret that was cut in two would not be recognised and blanked.
func (o *output) stderrEnd() io.Reader {
	size, _ := stat(o.stderr)
	if size <= keptStderr {
		return io.NewSectionReader(o.stderr, 0, size)
	}
	r := bufio.NewReader(io.NewSectionReader(o.stderr, size-keptStderr, keptStderr))
	_, _ = r.ReadString('\n') // if there is no line end, this rightly skips everything
	return r
}

// checkRoom fails if the disk of the temporary folder is full. Then the agent's
// commands may have failed, and its transcript been cut, through no fault of its own.
func (o *output) checkRoom() error {
	size, _ := stat(o.stdout)
	_, err := o.stdout.WriteAt(make([]byte, 8<<10), size)
	if err := errors.Join(err, o.stdout.Truncate(size)); err != nil {
		return noRoom(err)
	}
	return nil
}

func lastLine(r io.Reader) string {
	data, _ := io.ReadAll(r) // after an error, the part that was read will do
	text := strings.TrimSpace(string(data))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
