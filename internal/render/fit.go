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

// A textColumn is a column of a text table, with its cells.
type textColumn struct {
	Column
	cells []Cell
	width int
	floor int // the least width that keeps it readable
}

// fit lays t out in the width of text. It drops spare columns from the right,
// then wraps words, and as a last resort splits the table into several that
// each repeat the first column.
func fit(t Table) [][]textColumn {
	if len(t.Rows) == 0 {
		return nil
	}
	columns := make([]textColumn, len(t.Columns))
	for i := range columns {
		columns[i] = newStrip(t, i)
	}
	for i := len(columns) - 1; i > 0; i-- {
		if columns[i].Spare && span(columns, false) > width {
			columns = slices.Delete(columns, i, i+1)
		}
	}
	parts := [][]textColumn{{columns[0]}}
	for _, s := range columns[1:] {
		last := len(parts) - 1
		if span(parts[last], true)+gutter+s.floor <= width {
			parts[last] = append(parts[last], s)
		} else {
			parts = append(parts, []textColumn{columns[0], s})
		}
	}
	for _, part := range parts {
		squeeze(part)
	}
	return parts
}

func newStrip(t Table, i int) textColumn {
	s := textColumn{Column: t.Columns[i]}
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

// span returns the width of the columns side by side, either as they are or at their
// narrowest.
func span(columns []textColumn, floors bool) int {
	total := -gutter
	for _, s := range columns {
		if floors {
			s.width = s.floor
		}
		total += s.width + gutter
	}
	return total
}

// squeeze narrows the columns until they fit. It first wraps the headings of figures, which
// adds one line to the table and not one to every row. Then it narrows whichever column has
// the most room to spare.
func squeeze(columns []textColumn) {
	slack := func(s textColumn) int {
		if s.Figures {
			return (s.width - s.floor) * width
		}
		return s.width - s.floor
	}
	for excess := span(columns, false) - width; excess > 0; excess-- {
		loosest := 0
		for i, s := range columns {
			if slack(s) > slack(columns[loosest]) {
				loosest = i
			}
		}
		columns[loosest].width--
	}
}
