package replay

import (
	"os"
	"slices"

	"github.com/bench/bench/record"
)

// A tableFile is a CSV file with one run a row.
type tableFile string

func (path tableFile) load(o Options) (*Recording, error) {
	file, err := os.Open(string(path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	e, runs, err := readTable(file, string(path))
	if err != nil {
		return nil, err
	}
	r := &Recording{Dir: string(path), Experiment: e, Runs: runs}
	if o.Suite != nil || o.Skill != "" || o.Prices != nil {
		r.problemf(Note, "", "A table has no transcripts, so --suite, --skill and --price do not apply to it.")
	}
	if err := chooseBaseline(e, o.Baseline, r.Dir); err != nil {
		return nil, err
	}
	// If each condition has its own agent or model, nothing could be compared. Pool them,
	// so that the audit reports the difference.
	if len(e.Agents) > 1 && len(e.Conditions) > 1 && !anyComparison(e, runs) {
		for _, run := range runs {
			run.ModelUsed = run.Model
		}
		poolAgents(e, runs)
	}
	return r, nil
}

// anyComparison reports whether some agent and model have both the baseline and another condition.
func anyComparison(e *record.Experiment, runs []*record.Run) bool {
	hasBaseline := map[record.Agent]bool{}
	for _, run := range runs {
		if run.Condition == e.Conditions[0].Name {
			hasBaseline[record.Agent{Name: run.Agent, Model: run.Model}] = true
		}
	}
	return slices.ContainsFunc(runs, func(run *record.Run) bool {
		return run.Condition != e.Conditions[0].Name && hasBaseline[record.Agent{Name: run.Agent, Model: run.Model}]
	})
}
