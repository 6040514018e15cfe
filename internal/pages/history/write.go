package history

import (
	"encoding/csv"
	"io"
	"strconv"
	"time"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/report"
)

// Write lists the reports, and their cohorts by the given keys, in one of report.Formats.
func Write(w io.Writer, reports []*report.Report, by []Key, format string) error {
	pools := cohorts(reports, by)
	d := render.Document{Sections: []render.Section{Experiments(reports), cohortSection(reports, pools), gateSection(reports)}}
	if len(reports) == 0 {
		d.Sections = []render.Section{{Items: []render.Item{{Text: "No experiment matches."}}}}
	}
	switch format {
	case "table":
		return render.WriteText(w, d, render.TerminalOf(w))
	case "markdown":
		return render.WriteMarkdown(w, d)
	case "html":
		d.Title = "History"
		return render.WriteHTML(w, render.Page{Docs: []render.Document{d}})
	case "json":
		return writeJSON(w, reports, pools)
	case "csv":
		return writeCSV(w, pools)
	}
	return report.WriteAll(w, reports, format, report.Options{})
}

type jsonExperiment struct {
	Recording   string               `json:"recording"`
	Suite       string               `json:"suite"`
	Label       string               `json:"label,omitempty"`
	Created     time.Time            `json:"created,omitzero"`
	Runs        int                  `json:"runs"`
	Verdict     string               `json:"verdict"`
	Simulated   bool                 `json:"simulated"`
	Comparisons []analyze.Comparison `json:"comparisons"`
	Gates       []replay.GateResult  `json:"gates,omitempty"`
}

func writeJSON(w io.Writer, reports []*report.Report, pools []*cohort) error {
	experiments := make([]jsonExperiment, len(reports))
	for i, r := range reports {
		e := r.Recording.Experiment
		verdict, _ := r.Verdict()
		experiments[i] = jsonExperiment{
			Recording: r.Recording.Dir, Suite: r.Name(), Label: e.Label, Created: e.Created, Runs: len(r.Recording.Runs),
			Verdict: verdict, Simulated: r.Simulated(), Comparisons: r.Result.Comparisons, Gates: r.Gates,
		}
	}
	return render.WriteJSON(w, struct {
		Schema      int              `json:"schema"`
		Experiments []jsonExperiment `json:"experiments"`
		Cohorts     []*cohort        `json:"cohorts"`
	}{report.Schema, experiments, pools})
}

func writeCSV(w io.Writer, pools []*cohort) error {
	rows := [][]string{{
		"suite", "group", "condition", "simulated", "experiments", "runs",
		"pass_rate", "mean_score", "median_tokens", "median_seconds", "mean_repeated_reads",
	}}
	for _, c := range pools {
		var rate *float64
		if c.Pass != nil {
			rate = &c.Pass.Rate
		}
		rows = append(rows, []string{
			render.CSVText(c.Suite), render.CSVText(c.Group), render.CSVText(c.Condition), strconv.FormatBool(c.Simulated), strconv.Itoa(c.Experiments), strconv.Itoa(c.Runs),
			render.CSVNumber(rate), render.CSVNumber(c.Score), render.CSVNumber(c.Tokens), render.CSVNumber(c.Seconds), render.CSVNumber(c.RepeatedReads),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
