package site

import (
	"fmt"
	"html"
	"io"
	"slices"

	"github.com/clipperhouse/displaywidth"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/report"
)

// A badge gives the verdict and what it covers. It has no figure, since one
// without its interval would claim more than the verdict does.
type badge struct{ label, message, color string }

func newBadge(r *report.Report) badge {
	const longestLabel = 40
	label, _ := render.Clip(render.Line(skillName(r)), longestLabel)
	verdict, tone := r.Verdict()
	b := badge{label: label, message: render.Line(verdict), color: "#6b7280"}
	if tested := r.Result.Tested(); len(tested) == 1 && verdict == r.Claims[0].Verdict && !r.Result.Invalid() {
		c := tested[0]
		b.message += " on " + prose.Count(c.General.Tasks, "task")
		// Against an older version, "better" is not better than having no skill.
		if baseline := r.Recording.Experiment.Conditions[0]; len(baseline.Guidance) > 0 {
			b.message += ", against " + render.Line(c.Baseline)
		}
	}
	if r.Recording.Has(replay.Partial) {
		b.message = "partial: " + b.message
	}
	unconfirmed := !r.Recording.Has(replay.Partial) && failsBetterGate(r)
	if unconfirmed {
		b.message = "unconfirmed: " + b.message
	}
	switch tone := render.Tone(tone); {
	case r.Simulated():
		b.message = "simulated: " + b.message
	case tone == render.Good && !r.Recording.Has(replay.Partial) && !unconfirmed:
		b.color = "#0d7345"
	case tone == render.Bad:
		b.color = "#b92a22"
	case tone == render.Warn:
		b.color = "#8a5800"
	}
	return b
}

// failsBetterGate reports whether a recording that says better would still fail that
// gate, as when a larger recording of the same version says otherwise.
func failsBetterGate(r *report.Report) bool {
	tested := r.Result.Tested()
	if len(tested) == 0 || slices.ContainsFunc(r.Recording.Problems, replay.Problem.Fails) ||
		slices.ContainsFunc(tested, func(c analyze.Comparison) bool { return c.Verdict != analyze.Better }) {
		return false
	}
	gate, err := replay.ParseGate(string(analyze.Better))
	return err != nil || !gate.Apply(r.Recording, r.Result).Held
}

func (b badge) write(w io.Writer) error {
	_, err := fmt.Fprintln(w, b.svg())
	return err
}

// svg sets the text to a fixed length, so that it fits in whatever font a reader has.
func (b badge) svg() string {
	const padding = 7
	length := func(text string) int { return displaywidth.String(text) * 6 }
	text := func(x int, s string) string {
		return fmt.Sprintf(`<text x="%d" y="14" textLength="%d" lengthAdjust="spacingAndGlyphs">%s</text>`, x+padding, length(s), html.EscapeString(s))
	}
	left, right := length(b.label)+2*padding, length(b.message)+2*padding
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" viewBox="0 0 %[1]d 20" role="img" aria-label="%[2]s"><title>%[2]s</title>`+
		`<rect width="%[1]d" height="20" rx="3" fill="%[3]s"/><path d="M3 0H%[4]dV20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#3b424a"/>`+
		`<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">%[5]s%[6]s</g></svg>`,
		left+right, html.EscapeString(b.label+": "+b.message), b.color, left, text(0, b.label), text(left, b.message))
}
