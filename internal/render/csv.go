package render

import (
	"strconv"
	"strings"
)

// CSVText returns text as a cell that a spreadsheet will not run as a formula.
// A leading apostrophe is doubled, so that a reader can always take one off.
func CSVText(text string) string {
	text = strings.TrimSpace(Line(text))
	if text != "" && strings.ContainsRune("=+-@'", rune(text[0])) {
		return "'" + text
	}
	return text
}

// CSVNumber returns v with all its digits, or an empty cell if it is unknown.
func CSVNumber(v *float64) string {
	if v == nil {
		return ""
	}
	return strconv.FormatFloat(*v, 'f', -1, 64)
}
