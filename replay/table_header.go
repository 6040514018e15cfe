package replay

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/bench/bench/record"
)

// headerWindow is how far into a table its header must have ended, in bytes.
const headerWindow = 64 << 10

// A header says how the rows of a table are laid out.
type header struct {
	line      int
	delimiter rune
	columns   []column
}

// readHeader consumes the header, which is the first line with a condition
// column, and whatever title stands above it.
func readHeader(r *bufio.Reader) (header, error) {
	window, err := r.Peek(headerWindow)
	if err != nil && !errors.Is(err, io.EOF) {
		return header{}, err
	}
	number, size := 0, 0
	for line := range strings.Lines(string(window)) {
		number, size = number+1, size+len(line)
		delimiter, cells := splitHeader(line)
		if cells == nil {
			continue
		}
		h, err := newHeader(cells)
		if strings.Contains(strings.TrimRight(line, "\r\n"), "\r") {
			err = errors.New("lines end in CR alone; save the table as CSV UTF-8")
		}
		if err != nil {
			return header{}, rowError{number, err}
		}
		h.line, h.delimiter = number, delimiter
		_, err = r.Discard(size)
		return h, err
	}
	if slices.Contains(window, 0) {
		return header{}, errors.New("not text in UTF-8; save the table as CSV UTF-8")
	}
	return header{}, errors.New(`no header with a "condition" column; a table of runs starts with a line such as condition,task,score,tokens`)
}

// splitHeader returns no cells unless line is a header.
func splitHeader(line string) (delimiter rune, cells []string) {
	for _, delimiter := range ",;\t|" {
		if !strings.ContainsRune(line, delimiter) {
			continue
		}
		rows := newRowReader(strings.NewReader(line), delimiter)
		rows.LazyQuotes = true
		cells, _ := rows.Read() // a line that is no CSV is part of the title
		if slices.ContainsFunc(cells, func(cell string) bool { return readColumn(cell).key == "condition" }) {
			return delimiter, cells
		}
	}
	return 0, nil
}

func newHeader(cells []string) (header, error) {
	var h header
	for columnKey(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	for _, cell := range cells {
		c := readColumn(cell)
		switch i := h.index(c.key); {
		case c.key == "" || i < 0:
		case c.hasOurName() && h.columns[i].hasOurName():
			return h, fmt.Errorf("two columns are called %s; rename or remove one", c.key)
		case c.rank() > h.columns[i].rank():
			h.columns[i].key = ""
		default:
			c.key = ""
		}
		h.columns = append(h.columns, c)
	}
	if !slices.ContainsFunc(h.columns, column.isFigure) {
		return h, fmt.Errorf("no column holds a figure to compare; call one passed, %s", metricNames())
	}
	return h, nil
}

// notes names the columns that were read under another name, and those that were not read.
func (h header) notes() (notes []string) {
	var renamed, unused []string
	for _, c := range h.columns {
		switch {
		case c.key == "" && columnKey(c.heading) != "":
			unused = append(unused, c.heading)
		case !c.hasOurName():
			renamed = append(renamed, c.heading+" as "+c.key)
		}
	}
	if len(renamed) > 0 {
		notes = append(notes, "These columns of the table were read under another name: "+strings.Join(renamed, ", ")+".")
	}
	if len(unused) > 0 {
		notes = append(notes, "These columns of the table were not used: "+strings.Join(unused, ", ")+".")
	}
	return notes
}

// columnKey turns "Cost (USD)" and "costUSD" into cost_usd.
func columnKey(cell string) string { return strings.Join(wordsOf(cell), "_") }

// wordsOf returns the words of a name, in lower case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsLower(previous) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func (h header) index(key string) int {
	return slices.IndexFunc(h.columns, func(c column) bool { return c.key == key })
}

// heading returns the name under which the table has a metric; "" if it has none.
func (h header) heading(metric record.Metric) string {
	if i := h.index(string(metric)); i >= 0 {
		return h.columns[i].heading
	}
	return ""
}

// cell returns "" if the table has no such column.
func (h header) cell(row []string, key string) string {
	if i := h.index(key); i >= 0 {
		return row[i]
	}
	return ""
}

// repeatedBy reports whether row is the header again, as where tables were joined.
func (h header) repeatedBy(row []string) bool {
	if len(row) < len(h.columns) {
		return false
	}
	for i, c := range h.columns {
		if c.key != "" && !strings.EqualFold(row[i], c.heading) && columnKey(row[i]) != c.key {
			return false
		}
	}
	return true
}
