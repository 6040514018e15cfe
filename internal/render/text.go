package render

import (
	"bufio"
	"io"
	"os"
	"strings"

	"github.com/olekukonko/tablewriter"
	"golang.org/x/term"
)

// width is the width of text output, wherever it goes, so that it is the same
// on a terminal, in a log and in a file.
const width = 80

// A Terminal says what a text's reader can show.
type Terminal struct{ Color bool }

// TerminalOf describes w: it has colour if it is a terminal, and the user has
// not declined colour (no-color.org).
func TerminalOf(w io.Writer) Terminal {
	file, ok := w.(*os.File)
	return Terminal{Color: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// The SGR codes of a terminal.
const (
	bold  = "1"
	faint = "2"
)

func (t Tone) sgr() string {
	switch t {
	case Good:
		return "32"
	case Bad:
		return "31"
	case Warn:
		return "33"
	}
	return ""
}

func (t Terminal) paint(sgr, text string) string {
	if !t.Color || sgr == "" || text == "" {
		return text
	}
	return "\x1b[" + strings.TrimSuffix(sgr, ";") + "m" + text + "\x1b[0m"
}

type textWriter struct {
	*bufio.Writer
	Terminal
	started bool
	grid    *tablewriter.Table
	drawn   strings.Builder // what grid writes to
}

// WriteText writes d in 80 columns. Only a command can be longer, since it is
// there to be copied.
func WriteText(w io.Writer, d Document, t Terminal) error {
	out := &textWriter{Writer: bufio.NewWriter(w), Terminal: t}
	out.paragraph("", Line(d.Title), bold)
	out.paragraph("", Line(d.Subtitle), faint)
	for _, s := range d.shown() {
		if err := out.section(s); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (w *textWriter) section(s Section) error {
	w.gap()
	w.paragraph("", Line(s.Title), bold)
	for _, item := range s.Items {
		w.item(item)
	}
	for i, part := range fit(s.Table) {
		if i > 0 {
			w.gap()
		}
		if err := w.table(part); err != nil {
			return err
		}
	}
	for _, note := range s.Notes {
		w.paragraph("", Line(note), faint)
	}
	return nil
}

func (w *textWriter) item(item Item) {
	label, text := Line(item.Label), Line(item.Text)
	if label != "" && text != "" {
		label += ":"
	}
	for i, line := range wrap(strings.TrimSpace(label+" "+text), width-2) {
		if i > 0 {
			line = "  " + line
		} else if rest, ok := strings.CutPrefix(line, label); ok {
			line = w.paint(bold+";"+item.Tone.sgr(), label) + rest
		}
		w.line(line)
	}
	for line := range strings.Lines(strings.TrimRight(Clean(item.Quote), "\n")) {
		for _, part := range chop(strings.ReplaceAll(strings.TrimRight(line, " \t\n"), "\t", "    "), width-4) {
			w.line(strings.TrimRight("  "+w.paint(faint, "│")+" "+part, " "))
		}
	}
	w.paragraph("  ", Line(item.Advice), "")
	if item.Command != "" {
		w.line("    " + Line(item.Command))
	}
}

func (w *textWriter) paragraph(indent, text, sgr string) {
	for _, line := range wrap(text, width-len(indent)) {
		w.line(indent + w.paint(sgr, line))
	}
}

// line leaves a failed write to Flush, which reports it.
func (w *textWriter) line(text string) {
	w.started = true
	_, _ = w.WriteString(text + "\n")
}

func (w *textWriter) gap() {
	if w.started {
		w.line("")
	}
}
