package filetree

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash"
	"io"
	"runtime"

	"golang.org/x/text/unicode/norm"

	"github.com/bench/bench/internal/checksum"
)

// A Digest hashes named contents. Text is hashed with "\n" line ends, so that
// checkouts on Windows and elsewhere get the same hash.
type Digest struct{ sum hash.Hash }

// NewDigest returns an empty digest.
func NewDigest() Digest { return Digest{checksum.New()} }

// Sum returns the hash of all that was added.
func (d Digest) Sum() string { return checksum.Sum(d.sum) }

// AddText adds a text under a name.
func (d Digest) AddText(name, text string) { d.add(name, checksum.Of([]byte(text)), false) }

func (d Digest) add(name, sum string, executable bool) {
	// macOS may spell an accent in a file's name as two code points.
	d.sum.Write(fmt.Appendf(nil, "%q %s %t\n", norm.NFC.String(name), sum, executable))
}

// AddFiles adds the name, content and execute bit of each file. It skips node_modules,
// which a fresh checkout lacks and the lock file describes.
func (d Digest) AddFiles(t Tree, files []File) error {
	reader := bufio.NewReaderSize(nil, 32<<10)
	for _, f := range files {
		if InNodeModules(f.Name) {
			continue
		}
		file, err := t.Open(f)
		if err != nil {
			return err
		}
		reader.Reset(file)
		head, _ := reader.Peek(8000) // git looks this far for a NUL, too
		executable, text := f.executable(head), bytes.IndexByte(head, 0) < 0
		content := checksum.New()
		if text {
			err = copyLines(content, reader)
		} else {
			_, err = reader.WriteTo(content)
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		d.add(f.Name, checksum.Sum(content), executable)
	}
	return nil
}

// executable reports whether the file can be run, given its first bytes. Windows has
// no execute bit, so there a "#!" decides, as it does in Git for Windows.
func (f File) executable(head []byte) bool {
	if runtime.GOOS == "windows" {
		return bytes.HasPrefix(head, []byte("#!"))
	}
	return f.Mode&0o100 != 0
}

// copyLines copies r with "\n" line ends.
func copyLines(w hash.Hash, r *bufio.Reader) error {
	for {
		line, more, err := r.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		w.Write(line)
		if !more {
			w.Write([]byte{'\n'})
		}
	}
}

// Copy writes a listed file to w.
func (t Tree) Copy(w io.Writer, f File) error {
	file, err := t.Open(f)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}
