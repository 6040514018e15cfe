// Package render is the layout that every readable format shares: titled sections
// of paragraphs, items and tables, holding plain text. Each writer supplies
// only its syntax and its escaping, so no caller can forget to escape.
package render

import (
	"fmt"
	"html/template"
	"slices"
)

// A Document is a title and what stands under it.
type Document struct {
	Title    string
	Subtitle string
	// Lead is what a page's first screen holds, beside Chart.
	Lead     []Section
	Chart    *Chart
	Sections []Section
}

// shown returns the sections that have something to show, in order.
func (d Document) shown() []Section {
	return slices.DeleteFunc(slices.Concat(d.Lead, d.Sections), Section.Empty)
}

// A Chart is shown in HTML alone, so its figures must be in a table too.
type Chart struct {
	Title   string
	SVG     template.HTML
	Caption string
}

// A Section is shown in the order of its fields. Any of them may be empty.
type Section struct {
	Title string
	// Detail marks a section that Markdown and HTML fold away.
	Detail bool
	Items  []Item
	// Charts and Widget are shown in HTML alone. Widget is our own markup, and is not escaped.
	Charts []Chart
	Widget template.HTML
	Table  Table
	// Notes say how to read the table.
	Notes []string
}

// An Item is a paragraph.
type Item struct {
	Label string // leads the paragraph, in the colour of Tone
	Tone  Tone
	Text  string
	// Prominent marks an answer, which HTML sets large.
	Prominent bool
	// Quote is text from an agent or a tool, shown with its line breaks.
	Quote string
	// Advice says what to do, and Command is what to type for it.
	Advice  string
	Command string
}

// RuleItem says whether a rule held, and why.
func RuleItem(rule string, held bool, text string) Item {
	if held {
		return Item{Label: rule + " held", Tone: Good, Text: text}
	}
	return Item{Label: rule + " failed", Tone: Bad, Text: text}
}

// A Tone colours a label or a cell. The words must say the same without it.
type Tone string

// The tones. The zero value is neutral.
const (
	Good Tone = "good"
	Bad  Tone = "bad"
	Warn Tone = "warn"
)

// A Table has one cell in each row for each column.
type Table struct {
	Columns []Column
	Rows    [][]Cell
}

// A Column is the head of a table's column.
type Column struct {
	Name string
	// Figures are set to the right, and never broken over lines.
	Figures bool
	// Code marks commands, which HTML sets in a fixed width.
	Code bool
	// Spare marks a column that a terminal drops if the table is too wide.
	Spare bool
}

// A Cell is one value of a table.
type Cell struct {
	Text string
	Tone Tone
	// Value is what a figure sorts by; nil for words and for the unknown.
	Value *float64
	// Link is a relative address, for the formats that can follow one.
	Link string
}

// Words returns columns of text with the given names.
func Words(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

// Figures returns columns of figures with the given names.
func Figures(names ...string) []Column {
	columns := Words(names...)
	for i := range columns {
		columns[i].Figures = true
	}
	return columns
}

// Texts returns plain cells.
func Texts(texts ...string) []Cell {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	return cells
}

// Figure returns a cell that shows text and sorts by value.
func Figure(text string, value float64) Cell { return Cell{Text: text, Value: &value} }

// Add appends a row.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// Empty reports whether the section has nothing to show but its title.
func (s Section) Empty() bool {
	return len(s.Items)+len(s.Charts)+len(s.Widget)+len(s.Table.Rows) == 0
}

// Shorten cuts the table to at most limit rows, and says so.
func (s *Section) Shorten(limit int) {
	if total := len(s.Table.Rows); total > limit {
		s.Table.Rows = s.Table.Rows[:limit]
		s.Notes = append(slices.Clip(s.Notes), fmt.Sprintf("Shortened to %d of %d rows; --format json has all the figures.", limit, total))
	}
}
