// Package clip bounds the size of text, such as the output of a program.
//
// All sizes are in bytes, and every result is valid UTF-8 if the input was.
// Clipping can cut a key in half, so that it is no longer recognised: blank
// secrets first, or use render.Clip, for text that is to be published.
package clip

import (
	"fmt"
	"strings"
	"sync"
)

// Start returns at most size bytes from the start of text.
func Start(text string, size int) string {
	return strings.ToValidUTF8(text[:min(len(text), size)], "")
}

// Ends keeps about size bytes from the two ends of text, with a line between
// them that says how much was left out.
func Ends(text string, size int) string {
	if len(text) <= size {
		return text
	}
	half := size / 2
	return strings.ToValidUTF8(text[:half]+gap(len(text)-2*half)+text[len(text)-half:], "")
}

func gap(size int) string { return fmt.Sprintf("\n[%d bytes left out]\n", size) }

// A Buffer keeps the first Head and the last Tail bytes that are written to it,
// in bounded memory. It is safe for concurrent use.
type Buffer struct {
	Head, Tail int
	// Full, if set, is called by each write that leaves something out.
	Full func()

	mu         sync.Mutex
	head, tail []byte
	written    int
}

// EndsBuffer returns a Buffer that keeps size bytes, half from each end.
func EndsBuffer(size int) *Buffer { return &Buffer{Head: size / 2, Tail: size / 2} }

// Write never fails.
func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.written += len(p)
	n := min(b.Head-len(b.head), len(p))
	b.head = append(b.head, p[:n]...)
	b.tail = append(b.tail, p[n:]...)
	// The tail may grow to twice its size, so that it is not moved on every write.
	if len(b.tail) > 2*b.Tail {
		b.tail = append(b.tail[:0], b.tail[len(b.tail)-b.Tail:]...)
	}
	if b.Full != nil && b.written > b.Head+b.Tail {
		b.Full()
	}
	return len(p), nil
}

// String returns what was kept, with U+FFFD for bytes that are not UTF-8. If the
// buffer keeps both ends, it marks the gap between them as Ends does.
func (b *Buffer) String() string { return strings.ToValidUTF8(b.kept(), "\uFFFD") }

// Trimmed is like String, but drops the surrounding space and bytes that are not UTF-8.
func (b *Buffer) Trimmed() string { return strings.TrimSpace(strings.ToValidUTF8(b.kept(), "")) }

func (b *Buffer) kept() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	head, tail := string(b.head), string(b.tail[max(len(b.tail)-b.Tail, 0):])
	if lost := b.written - b.Head - b.Tail; lost > 0 && b.Head > 0 && b.Tail > 0 {
		return head + gap(lost) + tail
	}
	return head + tail
}
