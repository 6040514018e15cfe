package skill

import (
	"fmt"
	"path"
	"strconv"
	"strings"
)

// Text lists the problems as a compiler would, so that editors can jump to them,
// and then what each skill costs.
func (reviews Reviews) Text() (string, error) {
	var b strings.Builder
	var rows [][]string
	for _, r := range reviews {
		for _, p := range r.Problems {
			fmt.Fprintf(&b, "%s:%d: %s: %s\n", path.Join(r.Dir, p.File), p.Line, p.Severity, p.Message)
		}
		if len(r.Withheld) > 0 {
			fmt.Fprintf(&b, "%s: note: withheld from agents in a run: %s\n", r.Dir, strings.Join(r.Withheld, ", "))
		}
		row := []string{r.Name, "?", "?", "?"}
		if t := r.Tokens; t != nil {
			row = []string{r.Name, strconv.Itoa(t.Always), strconv.Itoa(t.OnOpen), strconv.Itoa(t.OnDemand)}
		}
		rows = append(rows, row)
	}
	if b.Len() > 0 {
		b.WriteString("\n")
	}
	err := writeTable(&b, []string{"tokens, estimated", "every request", "when opened", "other pages"}, rows)
	fmt.Fprintf(&b, "Checked: %d. Errors: %d. Warnings: %d.\n", len(reviews), reviews.Count(Error), reviews.Count(Warning))
	return b.String(), err
}
