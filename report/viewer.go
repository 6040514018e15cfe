package report

import (
	"bytes"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/url"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// A runView is what viewer.js shows of a run. It is data and not markup, so
// that a browser builds only the two runs on show.
type runView struct {
	Address  string     `json:"address"`
	ID       string     `json:"id"`
	Group    string     `json:"group"` // the runs of a group compare
	Baseline bool       `json:"baseline,omitempty"`
	Repeat   int        `json:"repeat"`
	Figures  []string   `json:"figures"`
	Facts    []lineView `json:"facts,omitempty"`
	Steps    []lineView `json:"steps,omitempty"`
	Note     string     `json:"note,omitempty"`
}

// A lineView is a step, a check or a finding. Its keys are short since a page has so many.
type lineView struct {
	Label  string      `json:"l"`
	Text   string      `json:"t,omitempty"`
	Output string      `json:"o,omitempty"`
	Marks  []string    `json:"m,omitempty"`
	Tone   render.Tone `json:"c,omitempty"`
}

const (
	mostViewed = 1000 // steps of a run
	longestCut = 6000 // bytes of an output
)

// runAddress names a run of a page's nth report, after the # of a link.
func runAddress(n int, run *record.Run) string {
	return "run" + strconv.Itoa(n+1) + "=" + url.QueryEscape(render.Line(run.ID))
}

// viewer returns the section that sets any two of the runs side by side, in about room bytes.
// It also passes each step to effort, so that every transcript is read only once.
func (r *Report) viewer(n int, runs []*record.Run, room int, effort *effort) (render.Section, error) {
	views := make([]runView, len(runs))
	metrics, order := r.mainMetrics(runs), r.conditionOrder()
	shown := map[*record.Run]bool{}
	shortened := 0
	for i, run := range runs {
		shown[run] = true
		share := room / (len(runs) - i)
		v := runView{
			Address: runAddress(n, run), ID: run.ID, Group: prose.Join(" · ", run.Task, caption.Agent(r.Result, run.Agent, run.Model)),
			Baseline: order[run.Condition] == 0, Repeat: run.Repeat, Figures: figures(run, metrics),
		}
		cut := r.fill(&v, run, min(longestCut, share/2), effort)
		if v.shorten(share) || cut {
			shortened++
		}
		views[i], room = v, room-v.size()
	}
	for _, run := range r.Recording.Runs {
		if !shown[run] {
			_ = r.readSteps(run, effort, func(transcript.Step) {}) // loading has reported what cannot be read
		}
	}

	data, err := new(render.JSON).Marshal(views)
	if err != nil || len(runs) == 0 {
		return render.Section{}, err
	}
	data = bytes.ReplaceAll(data, []byte("<"), []byte(`\u003c`)) // so that no text can end the element
	s := render.Section{
		Title:  "Side by side",
		Widget: template.HTML(`<div class="viewer"><noscript>This part needs JavaScript.</noscript><script type="application/json">` + string(data) + `</script></div>`),
	}
	if shortened > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("Shortened in %s to keep this file small: text that ends in …, and steps where it says so. For a whole run: bench show %s RUN --full",
			prose.Count(shortened, "run"), quote(r.Recording.Dir)))
	}
	return s, nil
}

func (r *Report) readSteps(run *record.Run, effort *effort, each func(transcript.Step)) error {
	_, err := readrun.Steps(r.Recording.Experiment, run, r.Recording.Transcript, func(s transcript.Step) {
		effort.addStep(run, s)
		each(s)
	})
	if !errors.Is(err, fs.ErrNotExist) {
		effort.addRun(run)
	}
	return err
}

// fill gives v the run's checks and steps, with no text longer than limit. It
// reports whether it cut any.
func (r *Report) fill(v *runView, run *record.Run, limit int, effort *effort) (anyCut bool) {
	clip := func(text string) string {
		text, cut := render.Clip(strings.TrimSpace(text), max(limit, leastText))
		anyCut = anyCut || cut
		return strings.Clone(text)
	}
	for _, item := range facts(run) {
		v.Facts = append(v.Facts, lineView{Label: item.Label, Text: clip(item.Text), Output: clip(item.Quote), Tone: item.Tone})
	}
	total := 0
	err := r.readSteps(run, effort, func(s transcript.Step) {
		total++
		if total <= mostViewed {
			v.Steps = append(v.Steps, lineView{Label: actor(s), Text: clip(subject(s)), Output: clip(s.Output), Marks: marks(s)})
		}
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		v.Note = noTranscript
	case err != nil:
		v.Note = "The transcript cannot be read: " + err.Error()
	case total > mostViewed:
		v.Note, anyCut = stepsLeftOut(total), true
	}
	return anyCut
}

func stepsLeftOut(total int) string { return fmt.Sprintf("Shortened: the run has %d steps.", total) }
