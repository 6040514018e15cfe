package console

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/internal/schedule"
)

// maxShown keeps the live display shorter than any terminal.
const maxShown = 8

// A Progress prints lines. On a terminal it keeps a live display below them.
type Progress struct {
	out *os.File

	mu     sync.Mutex
	status func() schedule.Status // nil while there is no display
	drawn  int                    // lines of the display on the screen
}

// NewProgress returns a Progress that writes to out.
func NewProgress(out *os.File) *Progress { return &Progress{out: out} }

// Log prints a line that stays.
func (p *Progress) Log(line string) { p.draw(printable.Text(line) + "\n") }

// Follow shows a plan's status until the function that it returns is called.
func (p *Progress) Follow(status func() schedule.Status) (stop func()) {
	if !term.IsTerminal(int(p.out.Fd())) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	p.setStatus(status)
	done := make(chan struct{})
	go func() {
		for tick := time.Tick(200 * time.Millisecond); ; {
			select {
			case <-tick:
				p.draw("")
			case <-done:
				return
			}
		}
	}()
	return func() {
		close(done)
		p.setStatus(nil)
		p.draw("")
	}
}

func (p *Progress) setStatus(status func() schedule.Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status = status
}

// draw erases the display, prints text, and draws the display again.
func (p *Progress) draw(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn > 0 {
		text = fmt.Sprintf("\x1b[%dF\x1b[J", p.drawn) + text
	}
	p.drawn = 0
	if p.status != nil {
		lines := display(p.status())
		// With wrapping off, a long line takes one row however wide its letters are.
		text += "\x1b[?7l" + strings.Join(lines, "\n") + "\x1b[?7h\n"
		p.drawn = len(lines)
	}
	fmt.Fprint(p.out, text)
}

func display(s schedule.Status) []string {
	const width = 20
	filled := width * s.Done / max(s.Total, 1)
	head := fmt.Sprintf("[%-*s] %d of %d runs", width, strings.Repeat("#", filled), s.Done, s.Total)
	if s.Spent.Tokens != nil {
		head += ", " + tokens(*s.Spent.Tokens)
	}
	if s.Spent.CostUSD != nil {
		head += fmt.Sprintf(", $%.2f", *s.Spent.CostUSD)
	}
	if s.Left > 0 {
		head += ", about " + duration(s.Left) + " left"
	}
	lines := []string{head}
	for i, a := range s.Running {
		if i == maxShown {
			return append(lines, fmt.Sprintf("  and %d more", len(s.Running)-i))
		}
		doing := strings.Join(strings.Fields(printable.Text(a.Doing)), " ")
		lines = append(lines, fmt.Sprintf("  %s %5s  %s", a.Run, duration(time.Since(a.Started)), doing))
	}
	return lines
}
