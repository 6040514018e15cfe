package render

import (
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

const (
	gutter   = 2  // between columns
	longWord = 16 // a longer one may be broken
	longHead = 8  // the same, in the head of a column of figures
)

// A strip is a column of a text table, with its cells.
type strip struct {
	Column
	cells []Cell
	width int
	floor int // the least width that keeps it readable
}

// fit lays t out in the width of text. It drops spare columns from the right,
// then wraps words, and as a last resort splits the table into several that
// each repeat the first column.
func fit(t Table) [][]strip {
	if len(t.Rows) == 0 {
		return nil
	}
	strips := make([]strip, len(t.Columns))
	for i := range strips {
		strips[i] = newStrip(t, i)
	}
	for i := len(strips) - 1; i > 0; i-- {
		if strips[i].Spare && span(strips, false) > width {
			strips = slices.Delete(strips, i, i+1)
		}
	}
	parts := [][]strip{{strips[0]}}
	for _, s := range strips[1:] {
		last := len(parts) - 1
		if span(parts[last], true)+gutter+s.floor <= width {
			parts[last] = append(parts[last], s)
		} else {
			parts = append(parts, []strip{strips[0], s})
		}
	}
	for _, part := range parts {
		squeeze(part)
	}
	return parts
}

func newStrip(t Table, i int) strip {
	s := strip{Column: t.Columns[i]}
	s.Name = Line(s.Name)
	widest, word := 0, widestWord(s.Name)
	for _, row := range t.Rows {
		cell := row[i]
		cell.Text = Line(cell.Text)
		s.cells = append(s.cells, cell)
		widest, word = max(widest, displaywidth.String(cell.Text)), max(word, widestWord(cell.Text))
	}
	s.width = min(width, max(1, widest, displaywidth.String(s.Name)))
	s.floor = max(1, min(word, longWord), s.width/4)
	if s.Figures {
		s.floor = min(max(1, widest, min(word, longHead)), width/2)
	}
	return s
}

func widestWord(text string) int {
	widest := 0
	for word := range strings.FieldsSeq(text) {
		widest = max(widest, displaywidth.String(word))
	}
	return widest
}

// span is the width of strips side by side, as they are or at their floors.
func span(strips []strip, floors bool) int {
	total := -gutter
	for _, s := range strips {
		if floors {
			s.width = s.floor
		}
		total += s.width + gutter
	}
	return total
}

// squeeze narrows strips until they fit: the heads of figures first, since that
// costs one line and not one a row, and then whichever has most to give.
func squeeze(strips []strip) {
	slack := func(s strip) int {
		if s.Figures {
			return (s.width - s.floor) * width
		}
		return s.width - s.floor
	}
	for excess := span(strips, false) - width; excess > 0; excess-- {
		loosest := 0
		for i, s := range strips {
			if slack(s) > slack(strips[loosest]) {
				loosest = i
			}
		}
		strips[loosest].width--
	}
}
