package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// How much of a run a judge reads, in bytes: together about 55,000 tokens.
const (
	answerSize  = 30_000
	stepsSize   = 90_000
	changesSize = 100_000
	maxSections = 300 // of steps, and of files
)

// A section is one part of what the judge reads of a run: a step, a changed file or the answer.
type section struct{ title, text string }

// Steps collects what a judge will read of a run's steps, while the transcript is
// parsed. It keeps at most maxSections of them, each clipped.
type Steps struct {
	task      record.Task
	redactor  *redactor // nil if the judge is to see the guidance
	excerpt   excerpt
	lastShown string // the text of the last step that is shown, if that is a message
}

// NewSteps starts to collect the steps of a run, whose Changes must be set. It
// returns nil if the run's task has no criteria for a judge.
func NewSteps(e *record.Experiment, run *record.Run) *Steps {
	i := slices.IndexFunc(e.Tasks, func(t record.Task) bool { return t.Name == run.Task })
	if i < 0 || len(criteriaOf(e.Tasks[i])) == 0 {
		return nil
	}
	steps := &Steps{task: e.Tasks[i]}
	if e.Kind != record.KindTrigger {
		steps.redactor = newRedactor(guidanceOf(e), steps.task, run.Changes)
	}
	return steps
}

// Add takes the next step, with its marks. On a nil Steps it does nothing.
func (steps *Steps) Add(s transcript.Step) {
	if steps == nil {
		return
	}
	if shown, ok := steps.redactor.step(s); ok {
		steps.excerpt.add(stepSection(shown, steps.excerpt.seen+1))
		steps.lastShown = s.Text
	}
}

// sectionsOf returns the run's redacted steps, its changed files and its answer. The
// answer is the work itself, and so is never reworded. It uses up work.Steps.
func sectionsOf(work Work) []section {
	steps := work.Steps
	var answer []section
	if text := strings.TrimSpace(work.Answer); text != "" {
		answer = []section{{"the final answer", clip.Ends(text, answerSize)}}
		if strings.TrimSpace(steps.lastShown) == text {
			steps.excerpt.dropLast()
		}
	}
	return slices.Concat(steps.excerpt.fit(stepsSize), changedFiles(work.Run.Changes, work.Diff, steps.redactor), answer)
}

func stepSection(s transcript.Step, number int) section {
	title := fmt.Sprintf("step %d, ", number)
	if s.Tool == "" {
		return section{title + "the agent says", s.Text}
	}
	tool := string(s.Tool)
	if s.Tool == transcript.ToolMCP || s.Tool == transcript.ToolOther {
		tool = s.Name
	}
	title += "a call of the tool " + tool + " and its output"
	switch {
	case s.Outcome == record.Denied || s.Outcome == record.Unfinished:
		title += " (" + string(s.Outcome) + ")"
	case s.Error:
		title += " (failed)"
	}
	return section{title, strings.TrimSpace(cmp.Or(s.Command, s.Input, s.Path) + "\n\n" + s.Output)}
}

// An excerpt keeps the first and the last sections of any number.
type excerpt struct {
	kept []section
	seen int
}

func (x *excerpt) add(e section) {
	x.seen++
	if len(x.kept) == maxSections {
		x.kept = slices.Delete(x.kept, maxSections/2, maxSections/2+1)
	}
	x.kept = append(x.kept, section{clip.Ends(e.title, 200), clip.Ends(e.text, changesSize)})
}

// dropLast removes the last section, which is shown elsewhere.
func (x *excerpt) dropLast() { x.kept, x.seen = x.kept[:len(x.kept)-1], x.seen-1 }

// clipLength returns the length to which the longest sections must be clipped for all to fit in size.
func clipLength(sections []section, size int) int {
	var lengths []int
	for _, e := range sections {
		lengths = append(lengths, len(e.text))
	}
	slices.Sort(lengths)
	limit := size
	for i, length := range lengths {
		limit = size / (len(lengths) - i)
		if length > limit {
			break
		}
		size -= length
	}
	return limit
}

// fit clips the longest sections, and no more than it takes to fit them all in size.
func (x *excerpt) fit(size int) []section {
	limit := clipLength(x.kept, size)
	for i := range x.kept {
		x.kept[i].text = clip.Ends(x.kept[i].text, limit)
	}
	if missing := x.seen - len(x.kept); missing > 0 {
		return slices.Insert(x.kept, maxSections/2, section{title: fmt.Sprintf("%d more, left out", missing)})
	}
	return x.kept
}
