package measure

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/bench/bench/internal/action"
	"github.com/bench/bench/internal/agent/formats"
	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// A Meter works out one run's metrics, check results and findings from its steps, in bounded memory.
type Meter struct {
	e    *record.Experiment
	run  *record.Run
	task *record.Task

	at      location
	reads   readLog
	guide   guidanceFilter
	outside outsideWatch
	leak    leakWatch
	checks  []*check.Watcher

	toolCalls, helpCalls, errors, denials, repeatedReads int

	inferred bool   // some command's failure could be told only from its output
	denied   string // the first refused call
	opened   []string
}

// NewMeter starts to measure run, which is one of e's.
func NewMeter(e *record.Experiment, run *record.Run) *Meter {
	m := &Meter{e: e, run: run, task: taskOf(e, run), leak: newLeakWatch(e, run.Condition)}
	m.reads.seed = maphash.MakeSeed()
	m.outside = outsideWatch{at: &m.at, prompt: m.task.Prompt, sandboxed: e.Sandbox != "" && e.Sandbox != "none"}
	m.guide = guidanceFilter{at: &m.at, unnamed: e.Foreign() && !slices.ContainsFunc(e.Conditions, func(c record.Condition) bool { return len(c.Guidance) > 0 })}
	for _, c := range e.Conditions {
		if c.Name == run.Condition {
			m.guide.guidance = c.Guidance
		} else {
			m.outside.conditions = append(m.outside.conditions, c.Name)
		}
	}
	for _, c := range m.task.Checks {
		if check.BasisOf(c) == check.ByTranscript {
			m.checks = append(m.checks, check.Watch(c, Scored(e, c)))
		}
	}
	m.Start(transcript.Trace{})
	return m
}

// Start tells the meter what the stream said before its first step: which
// agent it is, and where. Without that it has only what was observed.
func (m *Meter) Start(t transcript.Trace) {
	workspace := strings.TrimSuffix(withoutPrivatePrefix(cmp.Or(m.run.Observed.Workspace, t.Workspace)), "/")
	format := formats.Named(t.Format)
	m.at = location{workspace: workspace, cwd: workspace, keepsCwd: format.ShellKeepsDir}
	m.leak.builtIn = format.BuiltInSkills
}

// Step takes in the next step, and sets its marks.
func (m *Meter) Step(s *transcript.Step) {
	s.Marks = transcript.Marks{}
	if s.Tool == "" {
		for _, w := range m.checks {
			w.Said(s.Text)
		}
		return
	}
	a := action.New(s)
	opened := skillsOpened(a, &m.at)
	m.open(s, opened)
	s.Repeated = m.reads.step(a, &m.at)
	m.outside.step(a)
	m.leak.step(a, opened, &m.at)
	m.guide.step(a, opened)
	opened = append(opened, m.guide.used(a)...)
	for _, w := range m.checks {
		w.Step(check.Step{Action: a, Guidance: opened})
	}
	m.at.step(a)
	m.count(a)
}

func (m *Meter) open(s *transcript.Step, names []string) {
	for _, name := range names {
		if s.Opened == "" || underTest(m.e, name) {
			s.Opened = name
		}
		if len(m.opened) < maxOpened && !slices.Contains(m.opened, name) {
			m.opened = append(m.opened, strings.Clone(name))
		}
	}
}

// count leaves out the calls of subagents, since some agents hide them.
func (m *Meter) count(a *action.Action) {
	if a.Outcome == record.Denied && m.denied == "" {
		m.denied = a.Describe() + " was refused"
		if !a.Silent {
			m.denied += ": " + evidence.Quote(a.Output)
		}
	}
	if a.Subagent {
		return
	}
	add := func(count *int, counts bool) {
		if counts {
			*count++
		}
	}
	m.toolCalls++
	add(&m.helpCalls, a.Help)
	add(&m.errors, a.Error)
	add(&m.denials, a.Outcome == record.Denied)
	add(&m.repeatedReads, a.Repeated)
	m.inferred = m.inferred || a.Tool == transcript.ToolBash && a.Outcome == record.Unreported && a.ExitCode == nil
}

// Finish fills in the fields of the run that follow from its transcript. It
// keeps the results of checks on the workspace, and takes the judge's from
// the run's Judgement.
func (m *Meter) Finish(t transcript.Trace) {
	run := m.run
	run.Stop = t.Stop
	run.Detail = strings.Clone(run.Detail)
	run.ModelUsed, run.AgentVersion = strings.Clone(t.Model), strings.Clone(t.Version)
	run.Metrics, run.Inferred = m.metrics(t)
	m.finishSkills(t)
	run.Findings = m.findings(t)
	run.Checks = slices.DeleteFunc(slices.Clone(run.Checks), func(r record.CheckResult) bool {
		return !slices.ContainsFunc(m.task.Checks, func(c record.Check) bool { return c.Name == r.Name && check.BasisOf(c) == check.ByWorkspace })
	})
	if run.Counts() {
		for _, w := range m.checks {
			run.Checks = append(run.Checks, w.Result(t))
		}
	}
	grade(m.e, m.task, run)
}

// offered returns the names of the skills that the run's condition lists to the agent.
func (m *Meter) offered() []string {
	var names []string
	for _, c := range m.e.Conditions {
		for _, g := range c.Guidance {
			if c.Name == m.run.Condition && guidance.Of(g.Kind).Listed && !g.InPrompt {
				names = append(names, g.Name)
			}
		}
	}
	return names
}

func (m *Meter) finishSkills(t transcript.Trace) {
	offered := m.offered()
	if m.task.Trigger != nil {
		offered = []string{m.task.Trigger.Skill}
	}
	for _, name := range offered {
		if invokes(t.Format, m.task.Prompt, name) && !action.HasSkill(m.opened, name) {
			m.opened = slices.Insert(m.opened, 0, name)
			for _, w := range m.checks {
				w.LoadedByPrompt(name)
			}
		}
	}
	m.run.SkillsOpened, m.run.SkillUsed = m.opened, nil
	switch {
	case len(offered) > 0 && t.Format != "" && t.Accuracy.Calls != transcript.Absent:
		m.run.SkillUsed = new(slices.ContainsFunc(offered, func(name string) bool { return action.HasSkill(m.opened, name) }))
	case slices.ContainsFunc(m.opened, func(name string) bool { return m.guide.unnamed || underTest(m.e, name) }):
		m.run.SkillUsed = new(true)
	}
}
