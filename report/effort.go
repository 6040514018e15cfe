package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/figure"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

const (
	mostDetours = 12     // shown
	mostTallied = 10_000 // distinct ones, which bounds memory
	detourSize  = 140
)

// A detour is a help call or a failed call, grouped by its command. Good guidance would have
// spared the agent such steps.
type detour struct{ topic, message string }

type detourCount struct {
	example string
	total   int
	counts  []int // by condition
}

// effort counts the detours of each condition, for the section "Where the effort went".
type effort struct {
	conditions     []string
	order          map[string]int
	runs           []int // by condition: those whose steps were read
	failures, help map[detour]*detourCount
}

func newEffort(r *Report) *effort {
	names := r.Recording.Experiment.ConditionNames()
	return &effort{
		conditions: names, order: r.conditionOrder(), runs: make([]int, len(names)),
		failures: map[detour]*detourCount{}, help: map[detour]*detourCount{},
	}
}

// column returns the index of the run's condition, and false if the run is left out of the
// counts.
func (e *effort) column(run *record.Run) (int, bool) {
	column, ok := e.order[run.Condition]
	return column, ok && run.Counts()
}

func (e *effort) addRun(run *record.Run) {
	if column, ok := e.column(run); ok {
		e.runs[column]++
	}
}

func (e *effort) addStep(run *record.Run, s transcript.Step) {
	column, ok := e.column(run)
	if !ok || s.Subagent {
		return
	}
	add := func(tally map[detour]*detourCount, message string) {
		key := detour{short(cmp.Or(s.Topic, s.Name, string(s.Tool))), message}
		if tally[key] == nil && len(tally) < mostTallied {
			tally[key] = &detourCount{example: short(subject(s)), counts: make([]int, len(e.runs))}
		}
		if c := tally[key]; c != nil {
			c.total++
			c.counts[column]++
		}
	}
	if s.Help {
		add(e.help, short(subject(s)))
	}
	if s.Error {
		add(e.failures, short(errorLine(s.Output)))
	}
}

func short(text string) string {
	text, _ = render.Clip(strings.TrimSpace(text), detourSize)
	return strings.Clone(text)
}

// errorLine picks the line of a failed call's output that most likely says why it failed.
func errorLine(output string) string {
	first, read := "", 0
	for line := range strings.Lines(output) {
		read++
		if read > 50 {
			break
		}
		lower := strings.ToLower(strings.TrimSpace(line))
		if strings.HasPrefix(lower, "exit code") {
			continue
		}
		if strings.Contains(lower, "error") {
			return line
		}
		first = cmp.Or(first, strings.TrimSpace(line))
	}
	return first
}

func (e *effort) sections() []render.Section {
	if slices.Max(append([]int{0}, e.runs...)) == 0 {
		return nil
	}
	failures := e.section("Where the effort went: failed calls", e.failures, true)
	help := e.section("Where the effort went: help looked up", e.help, false)
	if failures.Empty() && help.Empty() {
		return []render.Section{{Title: "Where the effort went", Items: []render.Item{{Text: "No call failed, and no help was looked up."}}}}
	}
	return []render.Section{failures, help}
}

func (e *effort) section(title string, tally map[detour]*detourCount, withMessage bool) render.Section {
	keys := slices.SortedFunc(maps.Keys(tally), func(a, b detour) int {
		return cmp.Or(tally[b].total-tally[a].total, cmp.Compare(a.topic, b.topic), cmp.Compare(a.message, b.message))
	})
	s := render.Section{Title: title, Notes: []string{"Calls, and calls per run. What recurs with the guidance is what to add to it."}}
	if len(keys) > mostDetours {
		s.Notes = append(s.Notes, fmt.Sprintf("Shortened to the %d most frequent of %d kinds.", mostDetours, len(keys)))
		keys = keys[:mostDetours]
	}
	s.Table.Columns = render.Words("program", "call")
	if withMessage {
		s.Table.Columns = render.Words("program", "one such call", "what it said")
	}
	s.Table.Columns[1].Code = true
	words := len(s.Table.Columns)
	s.Table.Columns = append(s.Table.Columns, render.Figures(e.conditions...)...)
	for _, key := range keys {
		row := render.Texts(key.topic, tally[key].example, key.message)[:words]
		for i, n := range tally[key].counts {
			cell := render.Cell{Text: figure.Unknown}
			if e.runs[i] > 0 {
				rate := float64(n) / float64(e.runs[i])
				cell = render.Figure(fmt.Sprintf("%d (%s)", n, figure.Value(record.Score, rate)), rate)
			}
			row = append(row, cell)
		}
		s.Table.Add(row...)
	}
	return s
}
