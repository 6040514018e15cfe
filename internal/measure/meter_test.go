package measure

import (
	"reflect"
	"slices"
	"testing"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

const guideText = `---
name: fd-guide
description: How to find files with the fd command.
---
Use the -e flag to find files by their extension.
Ignored files appear only when -I is given too.
`

// shellStep is a command with its exit code.
func shellStep(command, output string, exit int) transcript.Step {
	s := transcript.Step{Tool: transcript.ToolBash, Command: command, Output: output, ExitCode: &exit, Outcome: record.Succeeded}
	if exit != 0 {
		s.Outcome = record.Failed
	}
	return s
}

// unreportedStep is a command from an agent that tells no exit codes.
func unreportedStep(command, output string) transcript.Step {
	return transcript.Step{Tool: transcript.ToolBash, Command: command, Output: output, Outcome: record.Unreported}
}

func toolStep(tool transcript.Tool, path, output string) transcript.Step {
	s := transcript.Step{Tool: tool, Path: path, Output: output, Outcome: record.Succeeded}
	if tool == transcript.ToolSkill {
		s.Skill, s.Path = path, ""
	}
	return s
}

func ending(s transcript.Step, outcome record.Outcome) transcript.Step {
	s.Outcome, s.ExitCode = outcome, nil
	return s
}

// A fixture is a run of a plain and guided experiment, about to be measured.
type fixture struct {
	e     *record.Experiment
	run   *record.Run
	trace transcript.Trace
}

func newFixture(condition string, checks ...record.Check) *fixture {
	return &fixture{
		e: &record.Experiment{
			Format: record.Format, Tasks: []record.Task{{Name: "t", Prompt: "Find the files.", Checks: checks}},
			Conditions: []record.Condition{
				{Name: record.Plain},
				{Name: record.Guided, Guidance: []record.Guidance{{Kind: record.Skill, Name: "fd-guide", Text: guideText}}},
			},
		},
		run:   &record.Run{ID: "r", Task: "t", Condition: condition},
		trace: transcript.Trace{Format: "codex", Workspace: "/home/me/ws", Stop: record.Stop{Status: record.Completed}},
	}
}

func (s *fixture) measure(steps ...transcript.Step) *record.Run {
	m := NewMeter(s.e, s.run)
	m.Start(s.trace)
	for i := range steps {
		m.Step(&steps[i])
	}
	m.Finish(s.trace)
	return s.run
}

func marksOf(s transcript.Step) transcript.Marks {
	steps := []transcript.Step{s}
	newFixture(record.Plain).measure(steps...)
	return steps[0].Marks
}

func TestHelpCalls(t *testing.T) {
	for command, topic := range map[string]string{
		"fd --help": "fd", "fd -h": "fd", "fd -u -h": "fd", "fd --help 2>&1 | grep -i ignore": "fd",
		"cd x && ./target/debug/fd --help": "fd", "timeout 5 sh -c 'fd -h'": "fd", "ls --help": "ls",
		"man fd | col -b": "fd", "man 1 git commit": "git commit", "tldr tar": "tar",
		"git help log": "git log", "git log -h": "git log", "cargo run -- --help": "cargo run",
		"python3 scripts/fill.py --help": "python3 fill.py", "java -help": "java", "ledger help": "ledger",

		"ls -h": "", "ls -lh": "", "du -h": "", "fd -H": "", "grep help x": "", "grep -h x y": "", "sort -h": "",
		"grep -- --help x": "", "rg -e --help": "", "fd help": "", "echo fd --help": "", "cat help": "",
		"psql -h db": "", "tool -h example.com": "", "git grep -h": "", "fd -x ls -h": "", "fd --version": "",
		"git commit -m help": "", "cat <<E\nfd --help\nE": "", "ls # --help": "",
	} {
		if got := marksOf(shellStep(command, "text", 0)); got.Help != (topic != "") || got.Topic != topic {
			t.Errorf("%q: help %v about %q, want %q", command, got.Help, got.Topic, topic)
		}
	}
	if !marksOf(shellStep("fd -Ih", "A program\n\nUsage: fd [OPTIONS]", 0)).Help || marksOf(shellStep("eza -lh", "a b", 0)).Help {
		t.Error("an h in a cluster is help only if the output is")
	}
}

const clapError = "error: unexpected argument '--bad' found\r\n\r\nUsage: fd [OPTIONS]\r\n"

func TestErrors(t *testing.T) {
	for _, test := range []struct {
		step transcript.Step
		want bool
	}{
		{shellStep("fd --bad", clapError, 2), true},
		{shellStep("make", "", 1), true},
		{shellStep("fd --bad | head", clapError, 0), false}, // there is an exit code
		{shellStep("cat build.log", "error: x", 0), false},
		{shellStep("grep x y", "", 1), false},
		{shellStep("cd a && ls | rg x", "", 1), false},
		{shellStep("echo start; which fdfind", "start\nwhich: no fdfind in (/bin)", 1), false},
		{shellStep("git diff --quiet", "", 1), false},
		{shellStep("ls | xargs grep x", "", 123), false},
		{shellStep("grep x nope", "grep: nope: No such file or directory", 2), true},
		{shellStep("cat nope | grep x", "cat: nope: No such file or directory", 1), true},
		{shellStep("./test.sh && grep x y", "2 tests are red", 1), true},
		{ending(shellStep("rm x", "not allowed", 0), record.Denied), false},
		{ending(shellStep("sleep 9", "", 0), record.Unfinished), false},
		{ending(toolStep(transcript.ToolRead, "x", "no such file"), record.Failed), true},
		{ending(toolStep(transcript.ToolGrep, "x", "No matches found"), record.Failed), false},

		{unreportedStep("fd --bad", clapError), true},
		{unreportedStep("fd a/b | head", "[fd error]: The search pattern contains a slash"), true},
		{unreportedStep("bat x", "\x1b[31m[bat error]\x1b[0m: 'x': No such file"), true},
		{unreportedStep("fdd", "bash: line 1: fdd: command not found"), true},
		{unreportedStep("python3 x.py", "Traceback (most recent call last):\n  File"), true},
		{unreportedStep("ls x", "ls: cannot access 'x': No such file or directory"), true},
		{unreportedStep("cat build.log", "error: x\nfatal: y"), false},
		{unreportedStep("fd -e log; tail build.log", "build.log\nerror: x"), false},
		{unreportedStep("rg -I error", "error: x"), false},
		{unreportedStep("grep -E '\\-x' y", "grep: warning: stray \\ before -"), false},
		{unreportedStep("which fdfind", "which: no fdfind in (/bin)"), false},
		{unreportedStep(`echo "fd: $(fd --version)"`, "fd: fd 10.4.2"), false},
		{unreportedStep("fd --help", "Usage: fd [OPTIONS]"), false},
	} {
		inferred := test.want && test.step.Outcome == record.Unreported
		if got := marksOf(test.step); got.Error != test.want || got.Inferred != inferred {
			t.Errorf("%s%s: %+v, want error %v", test.step.Command, test.step.Path, got, test.want)
		}
	}
	if got := marksOf(shellStep("cd x && git comit | head && ls", "git: 'comit' is not a git command", 1)); got.Topic != "git comit" {
		t.Errorf("the failure is put down to %q", got.Topic)
	}
}

func TestRepeatedReads(t *testing.T) {
	read := toolStep(transcript.ToolRead, "/home/me/ws/a", "text")
	part := read
	part.Part = "1-5"
	sh := func(command string) transcript.Step { return shellStep(command, "text", 0) }
	for name, test := range map[string]struct {
		steps []transcript.Step
		want  float64
	}{
		"three times":          {[]transcript.Step{read, read, read}, 2},
		"tool, then shell":     {[]transcript.Step{read, sh("ls"), sh("cat ./a")}, 1},
		"through cd":           {[]transcript.Step{sh("cd d && cat ../a"), read}, 1},
		"part of the whole":    {[]transcript.Step{read, part}, 1},
		"whole after a part":   {[]transcript.Step{part, read}, 0},
		"other lines":          {[]transcript.Step{sh("nl -ba a | sed -n 1,5p"), sh("sed -n 6,9p a")}, 0},
		"same lines":           {[]transcript.Step{sh("nl -ba a | sed -n 1,5p"), sh("sed -n 1,5p a")}, 1},
		"edited":               {[]transcript.Step{read, toolStep(transcript.ToolEdit, "a", ""), read}, 0},
		"another file edited":  {[]transcript.Step{read, toolStep(transcript.ToolEdit, "b", ""), read}, 1},
		"redirected to":        {[]transcript.Step{read, sh("echo x >>a"), read}, 0},
		"perhaps changed":      {[]transcript.Step{read, sh("make"), read}, 0},
		"edited in place":      {[]transcript.Step{read, sh("sed -i s/a/b/ a"), read}, 0},
		"only counted":         {[]transcript.Step{read, sh("cat a | wc -l"), sh("cat a >b")}, 0},
		"first read had fails": {[]transcript.Step{ending(read, record.Failed), read}, 0},
	} {
		if got := newFixture(record.Plain).measure(test.steps...).Metrics[record.RepeatedReads]; got != test.want {
			t.Errorf("%s: %v repeated reads, want %v", name, got, test.want)
		}
	}
}

func TestFilesPrinted(t *testing.T) {
	got := marksOf(shellStep("cd d && head -n 2 a /b; cat nope; sed -n 1p c", "cat: nope: No such file or directory", 0)).Read
	if want := []string{"d/a", "/b", "d/c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMetrics(t *testing.T) {
	s := newFixture(record.Plain)
	s.e.Prices = map[string]record.Price{"m": {Input: 1, CacheRead: 0.5, CacheWrite: 2, Output: 10}, "": {Input: 99}}
	s.trace.Model, s.trace.Rounds, s.trace.Denials = "m", new(3), 1
	s.trace.Usage = &record.Usage{Input: 1e6, CacheRead: 2e6, CacheWrite: 3e6, Output: 4e6}
	delegated := shellStep("fd --help", "", 2)
	delegated.Subagent = true
	run := s.measure(transcript.Step{Text: "hm"}, shellStep("fd -h", "", 0), unreportedStep("fd --bad", clapError),
		ending(shellStep("rm x", "", 0), record.Denied), delegated)
	want := record.Metrics{
		record.Rounds: 3, record.Steps: 6, record.ToolCalls: 3, record.HelpCalls: 1, record.Errors: 1, record.Denials: 2,
		record.RepeatedReads: 0, record.Tokens: 10e6, record.UncachedTokens: 8e6, record.CostUSD: 48,
		record.InputTokens: 1e6, record.CacheReadTokens: 2e6, record.CacheWriteTokens: 3e6, record.OutputTokens: 4e6,
	}
	if !reflect.DeepEqual(run.Metrics, want) || !slices.Equal(run.Inferred, []record.Metric{record.Errors}) {
		t.Errorf("got %v, inferred %v", run.Metrics, run.Inferred)
	}
	s.trace.CostUSD = new(0.5)
	if got := s.measure().Metrics[record.CostUSD]; got != 0.5 {
		t.Errorf("the agent's own cost gave way to prices: %v", got)
	}
}

func TestUnknownIsNotZero(t *testing.T) {
	s := newFixture(record.Guided)
	s.e.Prices = map[string]record.Price{"": {Input: 1}}
	for _, metric := range []record.Metric{record.Rounds, record.Steps, record.Tokens, record.CostUSD, record.Seconds, record.Score} {
		if v, ok := s.measure().Metrics[metric]; ok {
			t.Errorf("%s is %v", metric, v)
		}
	}
	s.trace.Format = ""
	if run := s.measure(); len(run.Metrics) > 0 || run.SkillUsed != nil {
		t.Errorf("with no stream: %v, skill used %v", run.Metrics, run.SkillUsed)
	}
}

func TestOpeningASkill(t *testing.T) {
	const file = ".agents/skills/fd-guide/SKILL.md"
	for _, test := range []struct {
		step transcript.Step
		want bool
	}{
		{toolStep(transcript.ToolSkill, "fd-guide", ""), true},
		{toolStep(transcript.ToolSkill, "plugin:fd-guide", ""), true},
		{ending(toolStep(transcript.ToolSkill, "fd-guide", ""), record.Unfinished), true},
		{toolStep(transcript.ToolRead, "/work/"+file, "9 lines"), true},
		{shellStep("sed -n '1,200p' "+file, guideText, 0), true},
		{shellStep("cd .agents/skills/fd-guide && cat SKILL.md | head -50", guideText, 0), true},
		{shellStep("cat .agents/skills/*/SKILL.md", guideText, 0), true},
		{shellStep(`find . -name SKILL.md -exec cat {} \;`, guideText, 0), true},
		{shellStep("fd -H SKILL.md | xargs cat", guideText, 0), true},

		{shellStep("ls -R .agents", file, 0), false},
		{shellStep("find . -name SKILL.md", file, 0), false},
		{shellStep("grep -r extension .agents", file+": Use the -e flag", 0), false},
		{shellStep("grep name "+file, "name: fd-guide", 0), false},
		{shellStep("cat "+file+" | wc -l", "6", 0), false},
		{shellStep("echo cat "+file, "cat "+file, 0), false},
		{shellStep("cat "+file+" | head", "cat: "+file+": No such file or directory", 0), false},
		{shellStep("test -f "+file+" && cat "+file+" || echo none", "none", 0), false},
		{shellStep("test -f "+file+" && cat "+file+" || echo none", guideText, 0), true},
		{toolStep(transcript.ToolFind, ".", file), false},
		{toolStep(transcript.ToolSkill, "fd-guide-2", ""), false},
		{ending(toolStep(transcript.ToolSkill, "fd-guide", "Unknown skill"), record.Failed), false},
	} {
		run := newFixture(record.Guided).measure(shellStep("ls", "a", 0), toolStep(transcript.ToolSkill, "other", ""), test.step)
		if *run.SkillUsed != test.want || run.SkillsOpened[0] != "other" {
			t.Errorf("%+v: used %v, opened %v", test.step, *run.SkillUsed, run.SkillsOpened)
		}
	}
	s := newFixture(record.Guided)
	s.e.Tasks[0].Prompt = "Use $fd-guide."
	if !*s.measure().SkillUsed {
		t.Error("codex loads a skill that the prompt names with $")
	}
}

func FuzzMeter(f *testing.F) {
	f.Add("cd /x && fd -I --bad | head; cat skills/a/SKILL.md >y", clapError, 0)
	f.Add("pwd; find ~ -exec cat {} + || ls skills", "/home/me/other\nfd-guide\n", -1)
	f.Fuzz(func(t *testing.T, command, output string, exit int) {
		step := shellStep(command, output, exit)
		if exit < 0 {
			step = unreportedStep(command, output)
		}
		s := newFixture(record.Plain,
			record.Check{Name: "a", Ran: &record.Ran{Program: "fd", Flags: []string{"-e rs"}}},
			record.Check{Name: "b", Pattern: &record.Pattern{Command: "fd", Output: "x"}})
		run := s.measure(step, toolStep(transcript.ToolRead, command, output), toolStep(transcript.ToolList, command, output))
		if run.Metrics[record.ToolCalls] != 3 || run.Passed == nil || exit == 0 && run.Metrics[record.Errors] != 0 {
			t.Errorf("got %v", run.Metrics)
		}
	})
}
