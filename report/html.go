package report

import (
	_ "embed"
	"io"
	"slices"

	"github.com/bench/bench/internal/render"
)

var (
	//go:embed viewer.css
	viewerStyle string
	//go:embed viewer.js
	viewerScript string
)

// These limits keep an HTML page under 10 MB. If it holds several reports, each gets an equal
// part.
const (
	pageRuns     = 2500
	pageRows     = 3000 // of all tables of one kind: by task, or of checks
	viewerBytes  = 4_500_000
	guidanceSize = 200_000
	promptsSize  = 200_000
)

func writeHTML(w io.Writer, reports []*Report, o Options) error {
	page := render.Page{Index: o.Index, Style: viewerStyle, Script: viewerScript}
	total := 0
	for _, r := range reports {
		total += len(r.Recording.Runs)
	}
	for i, r := range reports {
		d, err := r.page(i, float64(len(r.Recording.Runs)+1)/float64(total+len(reports)))
		if err != nil {
			return err
		}
		page.Docs = append(page.Docs, d)
	}
	return render.WriteHTML(w, page)
}

// page lays the report out as the nth document of an HTML page, within the given share of the
// page's size limits.
func (r *Report) page(n int, share float64) (render.Document, error) {
	room := func(whole int) int { return max(2, int(float64(whole)*share)) }
	runs := r.sample(room(pageRuns))
	effort := newEffort(r)
	viewer, err := r.viewer(n, runs, room(viewerBytes), effort)
	if err != nil {
		return render.Document{}, err
	}
	table := r.runs(runs, true)
	for i, run := range runs {
		table.Table.Rows[i][0].Link = "#" + runAddress(n, run)
	}
	checks := r.checks()
	checks.Shorten(room(pageRows))

	d := r.opening()
	d.Chart = r.effectsChart()
	if d.Lead[1].Empty() {
		d.Lead[1].Items = []render.Item{{Text: r.auditedText()}}
	}
	d.Lead = append(d.Lead, r.matrix())
	var folded []render.Section // these go after the sections that are open
	for _, s := range r.sections {
		s.Shorten(max(textRows, room(pageRows)/max(1, len(r.Claims))))
		s.Detail = s.Detail && len(r.Claims) > fewClaims
		if s.Detail {
			folded = append(folded, s)
		} else {
			d.Sections = append(d.Sections, s)
		}
	}
	for _, s := range slices.Concat(
		[]render.Section{r.points(runs)}, effort.sections(),
		[]render.Section{viewer, table, checks, r.guidance(room(guidanceSize)), r.spending(), r.notes(), r.provenance()},
	) {
		s.Detail = false
		d.Sections = append(d.Sections, s)
	}
	d.Sections = append(append(d.Sections, folded...), r.prompts(room(promptsSize)))
	return d, nil
}

func (r *Report) auditedText() string {
	if r.Simulated() {
		return "No findings, other than that the runs are simulated."
	}
	return "No findings in what the recording holds."
}
