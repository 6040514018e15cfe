package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bench/bench/internal/render"
)

// Options say how a report is written.
type Options struct {
	// Index is the address of the page that an HTML report links back to.
	Index string
}

type format struct {
	name  string
	write func(io.Writer, []*Report, Options) error
}

func formats() []format {
	return []format{
		{"table", writeTable},
		{"markdown", writeMarkdown},
		{"json", writeJSON},
		{"csv", writeCSV},
		{"html", writeHTML},
		{"junit", writeJUnit},
	}
}

// Formats returns the names of the formats, the default first.
func Formats() []string {
	var names []string
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// Write writes r in the named format.
func (r *Report) Write(w io.Writer, format string, o Options) error {
	return WriteAll(w, []*Report{r}, format, o)
}

// WriteAll writes the reports as one document in the named format.
func WriteAll(w io.Writer, reports []*Report, format string, o Options) error {
	i := slices.Index(Formats(), format)
	if i < 0 {
		return fmt.Errorf("the format %q is not one of %s", format, strings.Join(Formats(), ", "))
	}
	return formats()[i].write(w, reports, o)
}

// textRows is the most rows that a table has in a terminal or a comment.
const textRows = 60

func writeTable(w io.Writer, reports []*Report, _ Options) error {
	for i, r := range reports {
		if i > 0 {
			if _, err := fmt.Fprintln(w); err != nil {
				return err
			}
		}
		d := r.document()
		// After a long report, a terminal shows only its end. So the verdict is repeated there.
		d.Sections = append(d.Sections, r.closing())
		if err := render.WriteText(w, d, render.TerminalOf(w)); err != nil {
			return err
		}
	}
	return nil
}

func writeMarkdown(w io.Writer, reports []*Report, _ Options) error {
	var docs []render.Document
	for _, r := range reports {
		d := r.document()
		d.Sections = append(d.Sections, r.provenance())
		docs = append(docs, d)
	}
	return render.WriteMarkdown(w, docs...)
}

// document is the report as a terminal or a comment shows it.
func (r *Report) document() render.Document {
	d := r.opening()
	d.Sections = append(d.Sections, r.sections...)
	d.Sections = append(d.Sections, r.checks(), r.runs(r.sample(textRows), false), r.spending(), r.notes())
	for i := range d.Sections {
		d.Sections[i].Shorten(textRows)
	}
	return d
}
