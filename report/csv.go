package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/record"
)

// writeCSV writes a row for each run, with plain numbers and an empty cell for the unknown.
func writeCSV(w io.Writer, reports []*Report, _ Options) error {
	head := []string{"id", "condition", "task", "agent", "model", "repeat", "status", "passed", "skill_used"}
	for _, info := range record.AllMetrics {
		head = append(head, string(info.Metric))
	}
	head = append(head, "findings")
	if len(reports) > 1 {
		head = append(head, "recording")
	}
	out := csv.NewWriter(w)
	if err := out.Write(head); err != nil {
		return err
	}
	for _, r := range reports {
		for _, run := range r.Recording.Runs {
			row := append(csvRow(run), r.findingKinds(run), render.CSVText(r.Recording.Dir))
			if err := out.Write(row[:len(head)]); err != nil {
				return err
			}
		}
	}
	out.Flush()
	return out.Error()
}

func csvRow(run *record.Run) []string {
	row := []string{
		render.CSVText(run.ID), render.CSVText(run.Condition), render.CSVText(run.Task), render.CSVText(run.Agent), render.CSVText(run.Model),
		strconv.Itoa(run.Repeat), render.CSVText(string(run.Status)), csvBool(run.Passed), csvBool(run.SkillUsed),
	}
	for _, info := range record.AllMetrics {
		row = append(row, render.CSVNumber(metric(run, info.Metric)))
	}
	return row
}

func csvBool(b *bool) string {
	if b == nil {
		return ""
	}
	return strconv.FormatBool(*b)
}

// findingKinds names the run's own findings. A row may be read alone, so it
// also has those of the whole experiment that say its figures are not real or
// not comparable.
func (r *Report) findingKinds(run *record.Run) string {
	var kinds []string
	for _, f := range run.Findings {
		kinds = append(kinds, string(f.Kind))
	}
	for _, f := range r.Result.Findings {
		if (f.Kind == record.Simulated || f.Kind == record.ArmsDiffer) && measure.Touches(f, run.Agent, run.Model, run.Condition, run.Condition) {
			kinds = append(kinds, string(f.Kind))
		}
	}
	slices.Sort(kinds)
	return render.CSVText(strings.Join(slices.Compact(kinds), " "))
}
