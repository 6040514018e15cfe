package main

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/report"
)

// outputFlags are the flags of every command that prints a report.
type outputFlags struct {
	format string
	gates  []replay.Gate
}

func (o *outputFlags) register(flags *pflag.FlagSet) {
	formatFlag(flags, &o.format, report.Formats()...)
	flags.Var(&listValue{parse: o.require}, "require", "exit 1 unless `rule` holds: better, not-worse, or one such as 'rounds<=-10%' (repeatable)")
}

func (o *outputFlags) require(rule string) error {
	gate, err := replay.ParseGate(rule)
	if !slices.ContainsFunc(o.gates, func(g replay.Gate) bool { return g.Rule == rule }) {
		o.gates = append(o.gates, gate)
	}
	return err
}

// print writes the recordings' reports to w, as one document.
func (o *outputFlags) print(w io.Writer, recs ...*replay.Recording) ([]*report.Report, error) {
	reports := report.NewAll(recs, o.gates)
	return reports, report.WriteAll(w, reports, o.format, report.Options{})
}

// formatFlag adds a --format whose default is the first of its choices.
func formatFlag(flags *pflag.FlagSet, format *string, choices ...string) {
	list := strings.Join(choices, ", ")
	*format = choices[0]
	flags.Var(&value{text: *format, parse: func(text string) error {
		if !slices.Contains(choices, text) {
			return errors.New("it must be one of " + list)
		}
		*format = text
		return nil
	}}, "format", "`format` of the result: "+list)
}

// printDoc writes d, or for JSON the data that it shows.
func printDoc(w io.Writer, format string, d render.Document, data any) error {
	switch format {
	case "json":
		return render.WriteJSON(w, data)
	case "markdown":
		return render.WriteMarkdown(w, d)
	}
	return render.WriteText(w, d, render.TerminalOf(w))
}

func printTextOrJSON(w io.Writer, format string, text func() (string, error), data any) error {
	if format == "json" {
		return render.WriteJSON(w, data)
	}
	rendered, err := text()
	if err == nil {
		_, err = io.WriteString(w, printable.Text(rendered))
	}
	return err
}
