package layers

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A Difference is a file or link that two stacks show differently.
type Difference struct {
	Name          string // a slash path
	Before, After *Entry // nil where there is none
}

// Compare calls each for every difference outside the folders named .git, one at a
// time and in no fixed order. If both stacks have the same bottom layers, only the
// names in the layers above those are compared.
func Compare(before, after Stack, each func(Difference)) {
	c := comparer{each: each}
	c.workers.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	c.folder("", before, after)
	_ = c.workers.Wait() // the workers return no errors
}

type comparer struct {
	mu      sync.Mutex
	each    func(Difference)
	workers errgroup.Group
}

func (c *comparer) folder(dir string, before, after Stack) {
	shared := 0
	for shared < min(len(before), len(after)) && before[shared] == after[shared] {
		shared++
	}
	for _, name := range slices.Concat(before[shared:], after[shared:]).names() {
		if name == ".git" {
			continue
		}
		was, _ := before.child(name)
		now, _ := after.child(name)
		d := Difference{path.Join(dir, name), was.asFile(), now.asFile()}
		if !same(d.Before, d.After) {
			c.mu.Lock()
			c.each(d)
			c.mu.Unlock()
		}
		descend := func() error { c.folder(d.Name, was.inside, now.inside); return nil }
		if len(was.inside)+len(now.inside) > 0 && !c.workers.TryGo(descend) {
			_ = descend()
		}
	}
}

// asFile returns e if it is a file or a link, and otherwise nil. Pipes in particular
// are left out, since opening one would block.
func (e Entry) asFile() *Entry {
	if e.FileInfo == nil || e.Mode().Type()&^fs.ModeSymlink != 0 {
		return nil
	}
	return &e
}

// same reports whether two files are equal. Like git, it does not read files whose
// size and time are the same.
func same(a, b *Entry) bool {
	const kindAndExecuteBit = fs.ModeType | 0o100
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Size() != b.Size() || a.Mode()&kindAndExecuteBit != b.Mode()&kindAndExecuteBit:
		return false
	case a.Mode().IsRegular() && a.ModTime().Equal(b.ModTime()):
		return true
	}
	return sameContent(a, b)
}

func sameContent(a, b *Entry) bool {
	var readers [2]io.Reader
	for i, e := range []*Entry{a, b} {
		r, err := e.Open()
		if err != nil {
			return false
		}
		defer r.Close()
		readers[i] = r
	}
	size := min(a.Size()+1, 64<<10)
	x, y := make([]byte, size), make([]byte, size)
	for {
		n, errA := io.ReadFull(readers[0], x)
		m, _ := io.ReadFull(readers[1], y)
		if equal := bytes.Equal(x[:n], y[:m]); !equal || errA != nil {
			return equal
		}
	}
}

// Open returns the content of a file, or the target of a link as text.
func (e Entry) Open() (io.ReadCloser, error) {
	if e.Mode().IsRegular() {
		return os.Open(e.Host)
	}
	target, err := os.Readlink(e.Host)
	return io.NopCloser(bytes.NewBufferString(target)), err
}
