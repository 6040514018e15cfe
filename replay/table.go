package replay

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/record"
)

// Limits on a table of runs.
const (
	maxTableRows = 500_000
	maxRowBytes  = 1 << 20
	// maxTableArms bounds agents and models times conditions. A table past it
	// has something else in one of those columns.
	maxTableArms = 2000
)

// A table gathers the runs of a CSV file.
type table struct {
	header
	numbers    numberReader
	experiment *record.Experiment
	runs       []*record.Run
	names      tableNames
}

// A rowError is a fault in one line of a table.
type rowError struct {
	line int
	error
}

// readTable reads CSV with one run a row. The experiment has the conditions, tasks and
// agents in the order in which they appear.
func readTable(r io.Reader, name string) (*record.Experiment, []*record.Run, error) {
	t := &table{experiment: &record.Experiment{Kind: record.KindCompare}, names: newTableNames()}
	err := t.read(bufio.NewReaderSize(textfile.NewReader(r), headerWindow))
	if row, ok := errors.AsType[rowError](err); ok {
		return nil, nil, fmt.Errorf("%s:%d: %w", name, row.line, row.error)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	return t.experiment, t.runs, nil
}

func (t *table) read(r *bufio.Reader) (err error) {
	if t.header, err = readHeader(r); err != nil {
		return err
	}
	t.experiment.Notes = t.notes()
	t.numbers.delimiter = t.delimiter
	if err := t.readRows(r); err != nil {
		return err
	}
	if len(t.runs) == 0 {
		return errors.New("the table has a header but no runs")
	}
	if err := t.numbers.resolve(); err != nil {
		return err
	}
	t.normalizeTokens()
	return nil
}

func (t *table) readRows(r io.Reader) error {
	limited := &io.LimitedReader{R: r}
	rows := newRowReader(limited, t.delimiter)
	rows.ReuseRecord = true
	for count, line := 0, t.line; ; count++ {
		limited.N = maxRowBytes
		row, err := rows.Read()
		switch parse, malformed := errors.AsType[*csv.ParseError](err); {
		case limited.N == 0:
			return rowError{line + 1, fmt.Errorf("the row is longer than the limit of %d MiB; is a quote left open?", maxRowBytes>>20)}
		case malformed:
			return rowError{t.line + parse.StartLine, fmt.Errorf("%w; put the whole cell in quotes, and double each quote inside it", parse.Err)}
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case count == maxTableRows:
			return fmt.Errorf("more rows than the limit of %d", maxTableRows)
		}
		line, _ = rows.FieldPos(0)
		line += t.line
		if err := t.add(row, line); err != nil {
			return rowError{line, err}
		}
	}
}

func newRowReader(r io.Reader, delimiter rune) *csv.Reader {
	rows := csv.NewReader(r)
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
	return rows
}

func (t *table) add(row []string, line int) error {
	for i := range row {
		row[i] = strings.TrimSpace(row[i])
	}
	filled := len(row)
	for filled > 0 && row[filled-1] == "" {
		filled--
	}
	switch {
	case filled == 0 || t.repeatedBy(row):
		return nil
	case len(row) < len(t.columns) && strings.HasPrefix(row[0], "#"):
		return nil
	case len(row) < len(t.columns):
		return fmt.Errorf("the row has %d of the header's %d cells; leave a cell empty where its value is unknown", len(row), len(t.columns))
	case filled > len(t.columns):
		return fmt.Errorf("the row has %d cells and the header %d; a cell that holds %q must be in quotes", filled, len(t.columns), t.delimiter)
	case isSummary(cmp.Or(t.cell(row, "condition"), row[0])):
		t.note("Line %d of the table is a summary and no run, so it was left out.", line)
		return nil
	}
	run, err := t.run(row, line)
	if err != nil {
		return err
	}
	t.runs = append(t.runs, run)
	return t.register(run, t.cell(row, "recording"), line)
}

func isSummary(label string) bool {
	return slices.Contains([]string{"total", "totals", "grand_total", "sum", "mean", "average"}, columnKey(label))
}

func (t *table) note(format string, args ...any) {
	t.experiment.Notes = append(t.experiment.Notes, fmt.Sprintf(format, args...))
}
