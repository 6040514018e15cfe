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
		columns[i] = newTextColumn(t, i)
	}
	for i := len(columns) - 1; i > 0; i-- {
		if columns[i].Spare && span(columns, false) > width {
			columns = slices.Delete(columns, i, i+1)
		}
	}
	parts := [][]textColumn{{columns[0]}}
	for _, c := range columns[1:] {
		last := len(parts) - 1
		if span(parts[last], true)+gutter+c.floor <= width {
			parts[last] = append(parts[last], c)
		} else {
			parts = append(parts, []textColumn{columns[0], c})
		}
	}
	for _, part := range parts {
		squeeze(part)
	}
	return parts
}

func newTextColumn(t Table, i int) textColumn {
	c := textColumn{Column: t.Columns[i]}
	c.Name = Line(c.Name)
	widest, word := 0, widestWord(c.Name)
	for _, row := range t.Rows {
		cell := row[i]
		cell.Text = Line(cell.Text)
		c.cells = append(c.cells, cell)
		widest, word = max(widest, displaywidth.String(cell.Text)), max(word, widestWord(cell.Text))
	}
	c.width = min(width, max(1, widest, displaywidth.String(c.Name)))
	c.floor = max(1, min(word, longWord), c.width/4)
	if c.Figures {
		c.floor = min(max(1, widest, min(word, longHead)), width/2)
	}
	return c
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
	for _, c := range columns {
		if floors {
			c.width = c.floor
		}
		total += c.width + gutter
	}
	return total
}

// squeeze narrows the columns until they fit. It first wraps the headings of figures, which
// adds one line to the table and not one to every row. Then it narrows whichever column has
// the most room to spare.
func squeeze(columns []textColumn) {
	slack := func(c textColumn) int {
		if c.Figures {
			return (c.width - c.floor) * width
		}
		return c.width - c.floor
	}
	for excess := span(columns, false) - width; excess > 0; excess-- {
		loosest := 0
		for i, c := range columns {
			if slack(c) > slack(columns[loosest]) {
				loosest = i
			}
		}
		columns[loosest].width--
	}
}
