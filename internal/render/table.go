package render

import (
	"reflect"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twcache"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

func (w *textWriter) table(columns []textColumn) error {
	align := make(tw.Alignment, len(columns))
	head := make([]string, len(columns))
	for i, s := range columns {
		align[i] = s.align()
		head[i] = w.cell(s.Name, s.width, faint)
	}
	table := w.newTable().Options(verbatim(align))
	table.Header(head)
	for r := range columns[0].cells {
		row := make([]string, len(columns))
		for i, s := range columns {
			row[i] = w.cell(s.cells[r].Text, s.width, s.cells[r].Tone.sgr())
		}
		if err := table.Append(row); err != nil {
			return err
		}
	}
	if err := table.Render(); err != nil {
		return err
	}
	for line := range strings.Lines(w.drawn.String()) {
		w.line(strings.TrimRight(line, " \n"))
	}
	return nil
}

// newTable clears and returns the one table that w has. Making another would
// take half a millisecond, for a cache that it never uses.
func (w *textWriter) newTable() *tablewriter.Table {
	if w.grid == nil {
		w.grid = tablewriter.NewTable(&w.drawn,
			tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
				Borders:  tw.BorderNone,
				Symbols:  tw.NewSymbolCustom("spaces").WithColumn(strings.Repeat(" ", gutter)),
				Settings: tw.Settings{Lines: tw.LinesNone, Separators: tw.Separators{BetweenColumns: tw.On}},
			})),
			tablewriter.WithPadding(tw.PaddingNone),
			tablewriter.WithStringerCacheCustom(twcache.NewLRU[reflect.Type, reflect.Value](1)),
		)
	}
	w.drawn.Reset()
	w.grid.Reset()
	return w.grid
}

func (w *textWriter) cell(text string, limit int, sgr string) string {
	lines := wrap(text, limit)
	for i, line := range lines {
		lines[i] = w.paint(sgr, line)
	}
	return strings.Join(lines, "\n")
}

func (c Column) align() tw.Align {
	if c.Figures {
		return tw.AlignRight
	}
	return tw.AlignLeft
}

// verbatim keeps tablewriter from rewriting or wrapping cells.
func verbatim(align tw.Alignment) tablewriter.Option {
	return func(t *tablewriter.Table) {
		tablewriter.WithAlignment(align)(t)
		tablewriter.WithHeaderAutoFormat(tw.Off)(t)
		tablewriter.WithHeaderAutoWrap(tw.WrapNone)(t)
		tablewriter.WithRowAutoWrap(tw.WrapNone)(t)
	}
}
