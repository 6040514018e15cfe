package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// How much of a run a judge reads, in bytes: together about 55,000 tokens.
const (
	answerSize  = 30_000
	stepsSize   = 90_000
	changesSize = 100_000
	maxExhibits = 300 // of steps, and of files
)

// An exhibit is one part of the record.
type exhibit struct{ title, text string }

// gather returns the run's steps as seen through b, its changed files and its
// answer. The answer is the work itself, and so is never reworded.
func gather(rec *replay.Recording, run *record.Run, b *blindfold) ([]exhibit, error) {
	var steps excerpt
	var lastShown string // in the agent's own words, if the last step that is shown is a message
	trace, err := readrun.Steps(rec.Experiment, run, rec.Transcript, func(s transcript.Step) {
		if shown, ok := b.step(s); ok {
			steps.add(stepExhibit(shown, steps.seen+1))
			lastShown = s.Text
		}
	})
	if err != nil && run.Status != record.Limit { // out of time, it may have printed nothing
		return nil, err
	}
	var answer []exhibit
	if text := strings.TrimSpace(trace.Answer); text != "" {
		answer = []exhibit{{"the final answer", clip.Ends(text, answerSize)}}
		if strings.TrimSpace(lastShown) == text {
			steps.dropLast()
		}
	}
	diff, err := readDiff(rec, run)
	return slices.Concat(steps.fit(stepsSize), changedFiles(run.Changes, diff, b), answer), err
}

func stepExhibit(s transcript.Step, number int) exhibit {
	title := fmt.Sprintf("step %d, ", number)
	if s.Tool == "" {
		return exhibit{title + "the agent says", s.Text}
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
	return exhibit{title, strings.TrimSpace(cmp.Or(s.Command, s.Input, s.Path) + "\n\n" + s.Output)}
}

// An excerpt keeps the first and the last exhibits of any number.
type excerpt struct {
	kept []exhibit
	seen int
}

func (x *excerpt) add(e exhibit) {
	x.seen++
	if len(x.kept) == maxExhibits {
		x.kept = slices.Delete(x.kept, maxExhibits/2, maxExhibits/2+1)
	}
	x.kept = append(x.kept, exhibit{clip.Ends(e.title, 200), clip.Ends(e.text, changesSize)})
}

// dropLast removes the last exhibit, which is shown elsewhere.
func (x *excerpt) dropLast() { x.kept, x.seen = x.kept[:len(x.kept)-1], x.seen-1 }

// share returns the length to which the longest exhibits must be clipped for all to fit in size.
func share(exhibits []exhibit, size int) int {
	var lengths []int
	for _, e := range exhibits {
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

// fit clips the longest exhibits, and no more than it takes to fit them all in size.
func (x *excerpt) fit(size int) []exhibit {
	limit := share(x.kept, size)
	for i := range x.kept {
		x.kept[i].text = clip.Ends(x.kept[i].text, limit)
	}
	if missing := x.seen - len(x.kept); missing > 0 {
		return slices.Insert(x.kept, maxExhibits/2, exhibit{title: fmt.Sprintf("%d more, left out", missing)})
	}
	return x.kept
}
