package report

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"

	agentformats "github.com/bench/bench/internal/agent/formats"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// An excerpt shortens long text, unless it is full, and remembers having done so.
type excerpt struct{ full, cut bool }

func (e *excerpt) of(text string, lines int) string {
	const lineSize = 160
	limit := lines * lineSize
	if e.full {
		lines, limit = math.MaxInt, len(text)*2
	}
	total := strings.Count(strings.TrimRight(text, "\r\n"), "\n") + 1
	text, cut := render.Clip(text, limit)
	kept := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if cut || len(kept) > lines {
		e.cut = true
		return strings.Join(kept[:min(lines, len(kept))], "\n") + "\n… " + prose.Count(total, "line") + " in all"
	}
	return text
}

// WriteRun writes one run for a terminal: its prompt, steps, checks and changed
// files. Long text is shortened unless full.
func (r *Report) WriteRun(w io.Writer, run *record.Run, full bool) error {
	d, err := r.runDocument(run, full)
	if err != nil {
		return err
	}
	return render.WriteText(w, d, render.TerminalOf(w))
}

func (r *Report) runDocument(run *record.Run, full bool) (render.Document, error) {
	rec, e := r.Recording, excerpt{full: full}
	d := render.Document{Title: caption.Marked(r.Result, run.ID), Subtitle: prose.Join(" · ", run.Task, run.Condition, prose.Join(" ", run.Agent, run.AgentVersion), run.ModelUsed)}
	prompt, errPrompt := Prompt(rec, run)
	diff, errDiff := readFile(rec, run, resultdir.ChangesFile)
	stderr, errStderr := readFile(rec, run, resultdir.StderrFile)
	steps, errSteps := r.steps(run, &e)
	if err := errors.Join(errPrompt, errDiff, errStderr, errSteps); err != nil {
		return d, err
	}
	var metrics []record.Metric
	for _, info := range r.shownMetrics() {
		metrics = append(metrics, info.Metric)
	}
	summary := append(r.problems(replay.Problem.Fails), render.Item{Label: string(run.Status), Text: strings.Join(figures(run, metrics), ", ")})
	d.Sections = []render.Section{
		{Items: summary}, quoted("Prompt", e.of(prompt, 20)), steps, {Title: "Outcome", Items: facts(run)},
		quoted("Changes", e.of(diff, 40)), quoted("Standard error", e.of(agentformats.WithoutTracing(stderr), 10)),
	}
	if e.cut {
		d.Sections = append(d.Sections, render.Section{Items: []render.Item{{Text: "Long text is shortened; --full shows it all."}}})
	}
	return d, nil
}

func quoted(title, text string) render.Section {
	if strings.TrimSpace(text) == "" {
		return render.Section{}
	}
	return render.Section{Title: title, Items: []render.Item{{Quote: text}}}
}

func (r *Report) steps(run *record.Run, e *excerpt) (render.Section, error) {
	s := render.Section{Title: "Steps"}
	_, err := readrun.Steps(r.Recording.Experiment, run, r.Recording.Transcript, func(step transcript.Step) {
		item := render.Item{Label: fmt.Sprintf("%d. %s", len(s.Items)+1, prose.Join(" ", actor(step), enclosed(strings.Join(marks(step), ", "))))}
		lines := 4
		switch {
		case step.Error || step.Outcome == record.Denied:
			item.Tone, lines = render.Bad, 12
		case step.Help:
			item.Tone = render.Warn
		}
		text := strings.TrimSpace(subject(step))
		switch step.Tool {
		case "":
			item.Quote = e.of(text, 20)
		case transcript.ToolBash: // quoted, since its spaces and line breaks matter
			item.Quote = prose.Join("\n", "$ "+e.of(text, 12), e.of(step.Output, lines))
		default:
			item.Text, item.Quote = e.of(text, 2), e.of(step.Output, lines)
		}
		s.Items = append(s.Items, item)
	})
	if errors.Is(err, fs.ErrNotExist) {
		s.Items, err = []render.Item{{Text: noTranscript}}, nil
	}
	return s, err
}
