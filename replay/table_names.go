package replay

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/bench/bench/record"
)

// tableNames remembers what the rows so far were called.
type tableNames struct {
	conditions, tasks map[string]string // first spellings, by their plain form
	agents            map[record.Agent]bool
	repeats           map[runKey]int // runs so far, by keys with no id or repeat
	lines             map[runKey]int
	ids               map[string]bool
	recording         string
}

type runKey struct {
	id, condition, task, agent, model string
	repeat                            int
}

func newTableNames() tableNames {
	return tableNames{
		conditions: map[string]string{}, tasks: map[string]string{}, agents: map[record.Agent]bool{},
		repeats: map[runKey]int{}, lines: map[runKey]int{}, ids: map[string]bool{},
	}
}

// register adds the latest run's names to the experiment, and gives the run a
// repeat and an id of its own.
func (t *table) register(run *record.Run, recording string, line int) error {
	e, names := t.experiment, &t.names
	if len(t.runs) == 1 {
		names.recording = recording
	}
	if recording != names.recording {
		return fmt.Errorf("the table joins the recordings %q and %q; analyze them one at a time, or remove that column to pool them", names.recording, recording)
	}
	if (run.Task == "") != (t.runs[0].Task == "") {
		return errors.New("some rows have a task and some have none; fill it in on every row")
	}
	if respell(names.conditions, &run.Condition) {
		e.Conditions = append(e.Conditions, record.Condition{Name: run.Condition})
	}
	if respell(names.tasks, &run.Task) {
		e.Tasks = append(e.Tasks, record.Task{Name: run.Task})
	}
	if agent := (record.Agent{Name: run.Agent, Model: run.Model}); !names.agents[agent] {
		names.agents[agent] = true
		e.Agents = append(e.Agents, agent)
	}
	if len(e.Agents)*len(e.Conditions) > maxTableArms {
		return fmt.Errorf("more combinations of agent, model and condition than the limit of %d", maxTableArms)
	}
	return names.identify(run, line)
}

// respell gives a name the spelling that it first had, and reports whether it is new.
func respell(spellings map[string]string, name *string) bool {
	key := strings.Map(plainRune, *name)
	first, known := spellings[key]
	if known {
		*name = first
	} else {
		spellings[key] = *name
	}
	return !known
}

// plainRune undoes what typing and word processors do to a name.
func plainRune(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case r == '‘' || r == '’':
		return '\''
	case r == '–' || r == '—':
		return '-'
	}
	return unicode.ToLower(r)
}

func (n *tableNames) identify(run *record.Run, line int) error {
	key := runKey{run.ID, run.Condition, run.Task, run.Agent, run.Model, run.Repeat}
	if run.ID != "" {
		if first, twice := n.lines[key]; twice {
			return fmt.Errorf("the run %q is also on line %d; remove one, or give each run its own id", run.ID, first)
		}
		n.lines[key] = line
	}
	key.id, key.repeat = "", 0
	n.repeats[key]++
	run.Repeat = cmp.Or(run.Repeat, n.repeats[key])
	for run.ID == "" || n.ids[run.ID] {
		run.ID = strings.TrimPrefix(fmt.Sprintf("%s-line-%d", run.ID, line), "-")
	}
	n.ids[run.ID] = true
	return nil
}
