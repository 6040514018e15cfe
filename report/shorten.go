package report

import (
	"slices"
	"strings"

	"github.com/bench/bench/internal/clip"
)

// leastText is what is always kept of a command, an error or a check's evidence.
const leastText = 80

// shorten cuts a run's view down to room bytes, and reports whether it had to. It shortens
// outputs first, since the commands say more about what the agent did. If that is not enough,
// it drops the last steps.
func (v *runView) shorten(room int) bool {
	if v.size() <= room {
		return false
	}
	for limit := longestCut; limit > 0 && v.size() > room; {
		limit /= 2
		if limit < leastText/2 {
			limit = 0
		}
		for i := range v.Facts {
			v.Facts[i].cut(max(limit, leastText), max(limit, leastText))
		}
		for i, step := range v.Steps {
			if slices.ContainsFunc(step.Marks, func(mark string) bool { return strings.HasPrefix(mark, "error") }) {
				v.Steps[i].cut(max(limit, leastText), max(limit, leastText))
			} else {
				v.Steps[i].cut(max(limit, leastText), limit)
			}
		}
	}
	excess := v.size() - room
	if excess > 0 && v.Note == "" {
		v.Note = stepsLeftOut(len(v.Steps))
		excess += len(v.Note)
	}
	for _, lines := range []*[]lineView{&v.Steps, &v.Facts} {
		for ; excess > 0 && len(*lines) > 0; *lines = (*lines)[:len(*lines)-1] {
			excess -= (*lines)[len(*lines)-1].size()
		}
		*lines = slices.Clone(*lines) // frees the rest
	}
	return true
}

// cut shortens text that is already clean.
func (l *lineView) cut(textLimit, outputLimit int) {
	cut := func(text string, limit int) string {
		if len(text) <= limit+len("…") {
			return text
		}
		return clip.Start(text, limit) + "…"
	}
	l.Text, l.Output = cut(l.Text, textLimit), cut(l.Output, outputLimit)
}

// size is about how many bytes v takes in a page.
func (v *runView) size() int {
	size := 120 + jsonSize(v.Address, v.ID, v.Group, v.Note) + jsonSize(v.Figures...)
	for _, line := range slices.Concat(v.Facts, v.Steps) {
		size += line.size()
	}
	return size
}

func (l *lineView) size() int {
	return 16 + jsonSize(l.Label, l.Text, l.Output, string(l.Tone)) + 2*jsonSize(l.Marks...)
}

func jsonSize(texts ...string) int {
	size := 0
	for _, text := range texts {
		size += 3 + len(text) + 5*strings.Count(text, "<")
		for _, escaped := range []string{`"`, `\`, "\n", "\t"} {
			size += strings.Count(text, escaped)
		}
	}
	return size
}
