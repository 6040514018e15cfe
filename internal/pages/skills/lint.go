// Package skills writes what bench lint and bench graph find. Problems and trees
// are plain lines, which editors and people read best, and tables are left to
// package render.
package skills

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/skill"
)

// Lint lists the problems as a compiler would, so that editors can jump to them,
// and then what each skill costs.
func Lint(reviews skill.Reviews) (string, error) {
	var b strings.Builder
	costs := render.Table{Columns: append(render.Words("tokens, estimated"), render.Figures("every request", "when opened", "other pages")...)}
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
		costs.Add(render.Texts(row...)...)
	}
	if b.Len() > 0 {
		b.WriteString("\n")
	}
	err := writeTable(&b, costs)
	fmt.Fprintf(&b, "\nChecked: %d. Errors: %d. Warnings: %d.\n", len(reviews), reviews.Count(skill.Error), reviews.Count(skill.Warning))
	return b.String(), err
}

func writeTable(b *strings.Builder, t render.Table) error {
	return render.WriteText(b, render.Document{Sections: []render.Section{{Table: t}}}, render.Terminal{})
}
