package replay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bench/bench/record"
)

// formCells names the agents and models of a foreign recording. They form a
// matrix only if each has the baseline and another condition. Otherwise all the
// runs are one cell, in which the audit can see that the conditions differ.
func formCells(e *record.Experiment, runs []*record.Run) {
	byModel := func(run *record.Run) record.Agent { return record.Agent{Name: run.Agent, Model: run.ModelUsed} }
	byAgent := func(run *record.Run) record.Agent { return record.Agent{Name: run.Agent} }
	for _, cellOf := range []func(*record.Run) record.Agent{byModel, byAgent} {
		if cells := matrix(e, runs, cellOf); len(cells) > 1 {
			e.Agents = cells
			for _, run := range runs {
				run.Model = cellOf(run).Model
				if !slices.Contains(cells, cellOf(run)) { // it ended before it said who it was
					run.Agent, run.Model = cells[0].Name, cells[0].Model
				}
			}
			return
		}
	}
	oneCell(e, runs)
}

// matrix returns the cells of the runs that count; nil if one has no comparison.
func matrix(e *record.Experiment, runs []*record.Run, cellOf func(*record.Run) record.Agent) []record.Agent {
	var cells []record.Agent
	baseline, other := map[record.Agent]int{}, map[record.Agent]int{}
	for _, run := range runs {
		cell := cellOf(run)
		if !run.Counts() {
			continue
		}
		if baseline[cell]+other[cell] == 0 {
			cells = append(cells, cell)
		}
		if run.Condition == e.Conditions[0].Name {
			baseline[cell]++
		} else {
			other[cell]++
		}
	}
	if slices.ContainsFunc(cells, func(c record.Agent) bool { return baseline[c] == 0 || other[c] == 0 }) {
		return nil
	}
	slices.SortFunc(cells, func(a, b record.Agent) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Model, b.Model)) })
	return cells
}

func oneCell(e *record.Experiment, runs []*record.Run) {
	names := distinct(runs, func(run *record.Run) string { return run.Agent })
	cell := record.Agent{Name: strings.Join(names, "+")}
	if models := distinct(runs, func(run *record.Run) string { return run.ModelUsed }); len(models) == 1 {
		cell.Model = models[0]
	}
	for _, run := range runs {
		if len(names) > 1 {
			run.AgentVersion = strings.TrimSpace(run.Agent + " " + run.AgentVersion)
		}
		run.Agent, run.Model = cell.Name, cell.Model
	}
	if versions := distinct(runs, func(run *record.Run) string { return run.AgentVersion }); len(versions) == 1 {
		cell.Version = versions[0]
	}
	e.Agents = []record.Agent{cell}
}

// distinct returns the values that are not empty, sorted.
func distinct(runs []*record.Run, of func(*record.Run) string) []string {
	var values []string
	for _, run := range runs {
		if value := of(run); value != "" {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}
