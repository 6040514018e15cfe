package agent

import (
	"fmt"
	"strings"
	"sync"
)

// clipped is a writer that keeps the start and the end of an output of any
// length: a command's errors tend to be at one or the other.
type clipped struct {
	limit int // bytes kept

	mu         sync.Mutex
	head, tail []byte
	total      int
}

func (c *clipped) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total += len(data)
	room := min(c.limit/2-len(c.head), len(data))
	c.head, c.tail = append(c.head, data[:room]...), append(c.tail, data[room:]...)
	if len(c.tail) > 2*c.limit {
		c.tail = append(c.tail[:0], c.end()...)
	}
	return len(data), nil
}

func (c *clipped) end() []byte { return c.tail[max(len(c.tail)-c.limit/2, 0):] }

func (c *clipped) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	gap := ""
	if lost := c.total - len(c.head) - len(c.end()); lost > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", lost)
	}
	return strings.ToValidUTF8(string(c.head)+gap+string(c.end()), "\uFFFD")
}
