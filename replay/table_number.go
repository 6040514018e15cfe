package replay

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/bench/bench/record"
)

// maxTableFigure is far above any real figure, and below where floats skip whole numbers.
const maxTableFigure = 1e15

// A numberReader reads numbers whose decimal mark may be a point or a comma. A cell
// such as "1,234" can be read either way, so it is put aside until the other cells
// have shown which mark the table uses.
type numberReader struct {
	delimiter rune
	marks     map[record.Metric]markSeen
	waiting   []numberCell
}

// markSeen is the first cell of a column that could only have one decimal mark.
type markSeen struct {
	mark byte
	cell numberCell
}

type numberCell struct {
	into    record.Metrics
	metric  record.Metric
	perUnit float64 // as in column
	text    string
	line    int
}

func (n *numberReader) read(c numberCell) error {
	point, pointOK := c.value('.')
	if pointOK && !strings.ContainsAny(c.text, ".,") {
		return c.store(point)
	}
	comma, commaOK := c.value(',')
	switch {
	case pointOK && commaOK:
		n.waiting = append(n.waiting, c)
		return nil
	case pointOK:
		return errors.Join(c.store(point), n.noteMark('.', c))
	case commaOK:
		return errors.Join(c.store(comma), n.noteMark(',', c))
	}
	return errors.New("is not a number; leave out units, and leave the cell empty if the value is unknown")
}

func (n *numberReader) noteMark(mark byte, c numberCell) error {
	first, ok := n.marks[c.metric]
	switch {
	case ok && first.mark != mark:
		return fmt.Errorf("has another decimal mark than %q on line %d; use one throughout", first.cell.text, first.cell.line)
	case n.marks == nil:
		n.marks = map[record.Metric]markSeen{c.metric: {mark, c}}
	case !ok:
		n.marks[c.metric] = markSeen{mark, c}
	}
	return nil
}

// resolve reads the cells that had to wait.
func (n *numberReader) resolve() error {
	for _, c := range n.waiting {
		err := errors.New("could have a decimal mark or a thousands separator; save the column with no separators, or with other than 3 decimals")
		if mark := n.markFor(c); mark != 0 {
			v, _ := c.value(mark)
			err = c.store(v)
		}
		if err != nil {
			return rowError{c.line, fmt.Errorf("%s %q %w", c.metric, c.text, err)}
		}
	}
	return nil
}

// markFor picks the decimal mark for an ambiguous cell. It goes by the cell's column,
// then by the other columns, then by what is usual. It returns 0 if it cannot tell.
func (n *numberReader) markFor(c numberCell) byte {
	if seen, ok := n.marks[c.metric]; ok {
		return seen.mark
	}
	var mark byte
	for _, seen := range n.marks {
		if mark != 0 && mark != seen.mark {
			return 0
		}
		mark = seen.mark
	}
	whole := c.metric != record.Score && c.metric != record.Seconds && c.metric != record.CostUSD || c.perUnit == 1000
	switch hasPoint := strings.Contains(c.text, "."); {
	case mark != 0:
		return mark
	case c.metric == record.Score && hasPoint, n.delimiter == ',' && (hasPoint || whole):
		return '.'
	case c.metric == record.Score:
		return ','
	}
	return 0
}

// value reads the cell with the given decimal mark.
func (c numberCell) value(mark byte) (float64, bool) {
	text, scale := c.text, c.perUnit
	if c.metric == record.CostUSD {
		text = strings.Trim(text, "$ \u00a0")
	}
	if number, percent := strings.CutSuffix(text, "%"); percent && c.metric == record.Score {
		text, scale = strings.TrimSpace(number), 100
	}
	whole, fraction, split := strings.Cut(text, string(mark))
	text = ungroup(whole)
	if split {
		text += "." + fraction
	}
	if strings.Trim(text, "0123456789.eE+-") != "" || !split && strings.Contains(text, ".") {
		return 0, false // ParseFloat would take inf, hex or the other mark
	}
	v, err := strconv.ParseFloat(text, 64)
	return v / scale, err == nil
}

// ungroup takes the separators out of digits grouped in threes, and leaves any other text alone.
func ungroup(text string) string {
	at := strings.IndexAny(text, ",.'’ \u00a0\u202f")
	if at < 1 || at > 3 || text[0] == '0' {
		return text
	}
	separator := string([]rune(text[at:])[0])
	groups := strings.Split(text, separator)
	for _, group := range groups[1:] {
		if len(group) != 3 {
			return text
		}
	}
	return strings.Join(groups, "")
}

func (c numberCell) store(v float64) error {
	switch {
	case v < 0:
		return errors.New("is negative; leave the cell empty if the value is unknown")
	case v > 1 && c.metric == record.Score:
		return errors.New("is above 1; give scores from 0 to 1, or as percentages with %")
	case v > maxTableFigure:
		return fmt.Errorf("is above the limit of %g", maxTableFigure)
	}
	c.into[c.metric] = max(v, 0) // turns -0 into 0
	return nil
}
