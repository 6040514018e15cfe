// Package outcome lays out what verify and improve found. Neither is one recording,
// so neither has a report.Report.
package outcome

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/workflow/verify"
)

var verifyTones = map[verify.Status]render.Tone{verify.Verified: render.Good, verify.Unverified: render.Warn, verify.Faulty: render.Bad}

// Verify lists each check with its result, and why it is not verified.
func Verify(r *verify.Result) render.Document {
	var counts []string
	for _, status := range []verify.Status{verify.Verified, verify.Guard, verify.Unverified, verify.Faulty} {
		if n := r.Count(status); n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", status))
		}
	}
	checks := render.Section{Table: render.Table{Columns: render.Words("task", "check", "untouched", "solved", "result")}}
	for _, c := range r.Checks {
		checks.Table.Add(append(render.Texts(c.Task, cmp.Or(c.Name, "(all)"), outcomeWord(c.Untouched), outcomeWord(c.Solved)),
			render.Cell{Text: string(c.Status), Tone: verifyTones[c.Status]})...)
	}
	reasons := render.Section{Items: verifyReasons(r.Checks)}
	for _, warning := range r.Warnings {
		reasons.Items = append(reasons.Items, render.Item{Label: "warning", Tone: render.Warn, Text: warning})
	}
	return render.Document{Title: "Checks of " + r.Suite + ": " + strings.Join(counts, ", "), Sections: []render.Section{checks, reasons}}
}

// verifyReasons names each faulty check, and of the others the first for each reason.
func verifyReasons(checks []verify.Check) (items []render.Item) {
	alike := map[string]int{}
	for _, c := range checks {
		alike[c.Reason]++
	}
	for _, c := range checks {
		if c.Reason == "" || alike[c.Reason] == 0 {
			continue
		}
		text := prose.Join(", ", c.Task, c.Name) + ": " + c.Reason + "."
		if more := alike[c.Reason] - 1; c.Status != verify.Faulty && more > 0 {
			text += " The same goes for " + prose.Count(more, "more check") + "."
			alike[c.Reason] = 0
		}
		items = append(items, render.Item{Label: string(c.Status), Tone: verifyTones[c.Status], Text: text, Quote: c.Evidence})
	}
	return items
}

func outcomeWord(passed *bool) string {
	switch {
	case passed == nil:
		return "-"
	case *passed:
		return "passes"
	}
	return "fails"
}
