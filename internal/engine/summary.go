package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/wording"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// askAbove is the number of paid runs above which the user must agree first.
const askAbove = 50

// A Summary tells the user what a plan will do, before it spends anything.
type Summary struct {
	Suite      string             `json:"suite"`
	Dir        string             `json:"dir"`
	Sandbox    string             `json:"sandbox"`
	Target     *record.Target     `json:"target"`
	Agents     []record.Agent     `json:"agents"`
	Conditions []record.Condition `json:"conditions"`
	Judge      string             `json:"judge,omitempty"`
	Shard      *record.Shard      `json:"shard,omitempty"`
	Design     record.Design      `json:"design"`
	Jobs       int                `json:"jobs"`
	Simulated  bool               `json:"simulated"`
	Tasks      int                `json:"tasks"`
	Ungraded   int                `json:"ungraded_tasks"`
	// Runs counts the agent runs still to make; under Auto, the most.
	Runs int `json:"runs"`
	Done int `json:"done"` // runs that a resumed folder holds
	// Outlook is for the whole experiment, and nil unless it compares conditions.
	Outlook  *Outlook      `json:"outlook"`
	Notes    []string      `json:"notes"`
	Warnings []string      `json:"warnings"`
	TaskList []TaskSummary `json:"task_list"`
}

// An Outlook says what a plan can be expected to show, in figures and in a sentence.
type Outlook struct {
	analyze.Outlook
	Text string `json:"text"`
}

// Summary describes the plan.
func (p *Plan) Summary() Summary {
	e, status := p.Experiment, p.Status()
	s := Summary{
		Suite: e.Suite.Name, Dir: p.Dir, Sandbox: e.Sandbox, Agents: e.Agents, Conditions: e.Conditions,
		Judge: e.Judge, Shard: e.Shard, Design: e.Design, Jobs: p.cfg.Jobs, Simulated: !p.paid(),
		Tasks: len(e.Tasks), Runs: status.Total - status.Done, Done: status.Done,
		Notes: append([]string{}, e.Notes...), Warnings: append([]string{}, slices.Concat(p.Warnings, taskWarnings(e))...),
		TaskList: p.summarizeTasks(),
	}
	if e.Target != nil {
		target := *e.Target
		if p.cfg.Repo != "" && disk.Exists(p.cfg.Repo) {
			target.Repo = p.cfg.Repo
		} else if e.Suite.Local {
			target.Repo = p.Setup.Target.Repo
		}
		s.Target = &target
	}
	for i, task := range s.TaskList {
		if !task.Graded() && e.Tasks[i].Trigger == nil {
			s.Ungraded++
		}
	}
	if e.Kind == record.KindCompare {
		outlook := analyze.Forecast(e, p.earlierRuns())
		s.Outlook = &Outlook{outlook, wording.Outlook(e.Design, outlook)}
	}
	return s
}

// SummaryOf describes the plan as it would be with the named tasks alone.
func (p *Plan) SummaryOf(tasks []string) Summary {
	part, e, suite := *p, *p.Experiment, *p.suite
	e.Tasks = slices.DeleteFunc(slices.Clone(e.Tasks), func(t record.Task) bool { return !slices.Contains(tasks, t.Name) })
	suite.Tasks = slices.DeleteFunc(slices.Clone(suite.Tasks), func(t suites.Task) bool { return !slices.Contains(tasks, t.Name) })
	e.Design = p.design(len(e.Tasks))
	part.Experiment, part.suite = &e, &suite
	part.scheduler = newScheduler(&part)
	return part.Summary()
}

// Consent returns what the user has to agree to before the plan runs, if anything.
func (p *Plan) Consent() string {
	status := p.Status()
	return p.ConsentTo(status.Total - status.Done)
}

// ConsentTo is like Consent, for a workflow that makes so many runs in all its stages.
func (p *Plan) ConsentTo(runs int) string {
	var reasons []string
	if p.paid() && runs > askAbove {
		reasons = append(reasons, fmt.Sprintf("the plan may make %d paid agent runs", runs))
	}
	for _, skill := range p.Setup.UnderTest {
		if skill.Remote {
			reasons = append(reasons, fmt.Sprintf("the skill %s comes from %s, and the agent will follow it with your login and the network open",
				skill.Name, skill.Origin.Source))
		}
	}
	return strings.Join(reasons, ", and ")
}

func (p *Plan) paid() bool {
	return slices.ContainsFunc(p.cells, func(c *cell) bool { return !c.agent.Simulated })
}

// maxNeighbours is how many other results folders earlierRuns reads before it takes
// the latest match so far, because reading more would delay every start.
const maxNeighbours = 20

// earlierRuns returns runs that tell what this plan will cost: its own, or those
// of the latest experiment beside it on the same suite with the same agents.
func (p *Plan) earlierRuns() []*record.Run {
	if p.earlier != nil && len(p.earlier.Runs) > 0 {
		return p.earlier.Runs
	}
	parent := filepath.Dir(p.Dir)
	entries, _ := os.ReadDir(parent) // with none, the plan says that the cost is not known
	var (
		latest *record.Experiment
		dir    string
		opened int
	)
	for _, entry := range slices.Backward(entries) {
		path := filepath.Join(parent, entry.Name())
		if !disk.Exists(filepath.Join(path, resultdir.ExperimentFile)) {
			continue
		}
		opened++
		if e, err := resultdir.Header(path); err == nil && resembles(e, p.Experiment) && (latest == nil || e.Created.After(latest.Created)) {
			latest, dir = e, path
		}
		if latest != nil && opened >= maxNeighbours {
			break
		}
	}
	if latest == nil {
		return nil
	}
	rec, err := load(dir)
	if err != nil {
		return nil
	}
	return rec.Runs
}

// resembles reports whether an earlier experiment has runs on the same suite, with the same agents.
func resembles(earlier, e *record.Experiment) bool {
	return earlier.Kind == e.Kind && earlier.Suite.Name == e.Suite.Name && len(earlier.Saved) > 0 &&
		slices.EqualFunc(earlier.Agents, e.Agents, func(a, b record.Agent) bool {
			return a.Name == b.Name && a.Model == b.Model && a.Command == b.Command
		})
}
