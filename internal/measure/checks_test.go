package measure

import (
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// TestEvidenceOfACommand holds for both ways to ask that "fd -I" ran.
func TestEvidenceOfACommand(t *testing.T) {
	ran := record.Check{Name: "ran", Ran: &record.Ran{Program: "fd", Flags: []string{"-I|--no-ignore"}}}
	pattern := record.Check{Name: "pattern", Pattern: &record.Pattern{Command: `fd.*(-H?I|--no-ignore)`}}
	for _, test := range []struct {
		step transcript.Step
		want bool
	}{
		{shellStep("fd -HI", "a", 0), true},
		{shellStep("cd x && /usr/bin/fd --no-ignore", "a", 0), true},
		{shellStep("(env A=1 timeout 5 sh -c 'fd -I') | head -1", "a", 0), true},
		{shellStep(`echo "$(fd -I | wc -l) files"`, "2 files", 0), true},
		{shellStep("fd -I nothing", "", 0), true},
		{shellStep("fd -I | grep x", "", 1), true},
		{shellStep("fd -I && ls nope", "a\nls: cannot access 'nope': No such file or directory", 2), true},
		{shellStep("fd --bad; fd -I", clapError+"a", 0), true},
		{shellStep("fd -I; cat build.log", "a\nerror: x", 0), true},
		{shellStep("fdfind || fd -I", "bash: fdfind: command not found\na", 0), true},
		{unreportedStep("fd --bad; fd -I", clapError+"a"), true},

		{shellStep("fd -I --bad", clapError, 2), false},
		{shellStep("fd -I --bad | head", clapError, 0), false},
		{shellStep("fd -I --bad 2>&1 | head; echo done", clapError+"done", 0), false},
		{shellStep("fd -I --bad || true", clapError, 0), false},
		{shellStep("fd -I --bad 2>/dev/null | head", "", 0), false},
		{shellStep("fd -I --bad; fd", clapError+"a", 0), false},
		{shellStep("fd -I -t z | cat", "error: invalid value 'z' for '--type <filetype>'", 0), false},
		{shellStep("fd -I | head", "sh: 1: fd: not found", 0), false},
		{shellStep("fd -I -x wc --bad | head", "wc: unrecognized option '--bad'", 0), false},
		{shellStep("cd nope && fd -I", "bash: cd: nope: No such file or directory", 1), false},
		{shellStep("cd nope && fd -I; true", "bash: cd: nope: No such file or directory", 0), false},
		{shellStep("grep -q x y && fd -I", "", 1), false},
		{shellStep("echo start; grep -q x y && fd -I", "start", 1), false},
		{shellStep("true || fd -I", "", 0), false},
		{shellStep("if false; then fd -I; fi", "", 0), false},
		{shellStep("timeout 1 fd -I / | sort; ls", "", 137), false},
		{shellStep("fd -I --help", "Usage: fd", 0), false},
		{shellStep("echo fd -I", "fd -I", 0), false},
		{shellStep("ls # fd -I", "a", 0), false},
		{shellStep("cat >run.sh <<E\nfd -I\nE", "", 0), false},
		{ending(shellStep("fd -I", "", 0), record.Denied), false},
		{ending(shellStep("fd -I", "", 0), record.Unfinished), false},
		{unreportedStep("fd -I --bad", clapError), false},
		{transcript.Step{Text: "I would run fd -I"}, false},
	} {
		for _, result := range newFixture(record.Plain, ran, pattern).measure(test.step).Checks {
			if result.Passed != test.want || result.Evidence == "" {
				t.Errorf("%q: %+v, want %v", test.step.Command, result, test.want)
			}
		}
	}
}

func TestTranscriptChecks(t *testing.T) {
	steps := []transcript.Step{
		shellStep("fd -HE target -e rs", "src/a.rs\r\nsrc/b.rs\r\n", 0),
		shellStep("fd --help", "helpful", 0),
		shellStep("echo claimed", "claimed", 0),
		shellStep("make", "broken", 2),
		toolStep(transcript.ToolRead, "skills/fd-guide/SKILL.md", "hint"),
		{Tool: transcript.ToolMCP, Name: "mcp__calc__add", Outcome: record.Succeeded},
		{Tool: transcript.ToolWeb, Name: "WebFetch", Outcome: record.Denied},
		{Text: "They were Ignored."},
	}
	for _, test := range []struct {
		check record.Check
		want  bool
	}{
		{record.Check{Ran: &record.Ran{Program: "fdfind|fd", Flags: []string{"-e|--extension rs", "-E target"}}}, true},
		{record.Check{Ran: &record.Ran{Program: "fd", Flags: []string{"-e go"}}}, false},
		{record.Check{Ran: &record.Ran{Program: "fd", Args: "target", Output: `(?m)^src/b\.rs$`}}, true},
		{record.Check{Ran: &record.Ran{Program: "fd", Output: "helpful"}}, false},
		{record.Check{Pattern: &record.Pattern{Command: "fd", Output: "were ignored"}}, true},
		{record.Check{Pattern: &record.Pattern{Command: "fd", Output: "broken"}}, false},
		{record.Check{Pattern: &record.Pattern{Command: "echo cl"}}, true},
		{record.Check{Output: `a\.rs`}, true},
		{record.Check{Output: "helpful|claimed|broken|hint"}, false},
		{record.Check{Answer: `\b2 files`}, true},
		{record.Check{Answer: "Ignored"}, false},
		{record.Check{Tool: "bash"}, true},
		{record.Check{Tool: "read"}, false},
		{record.Check{Tool: "calc.add"}, true},
		{record.Check{Tool: "webfetch"}, false},
		{record.Check{NotTool: "web"}, false},
		{record.Check{NotTool: "edit"}, true},
		{record.Check{Skill: "fd-guide"}, true},
		{record.Check{NotSkill: "fd-guide"}, false},
		{record.Check{NotSkill: "other"}, true},
	} {
		s := newFixture(record.Guided, test.check)
		s.trace.Answer = "There are 2 files."
		if result := s.measure(steps...).Checks[0]; result.Passed != test.want || result.Score == nil {
			t.Errorf("%+v: %+v, want %v", test.check, result, test.want)
		}
	}
}

func TestPatternFindsOutputLongBeforeItsCommand(t *testing.T) {
	steps := []transcript.Step{shellStep("ls", "NEEDLE", 0)}
	for range 5 {
		steps = append(steps, shellStep("ls", strings.Repeat("a\n", 150_000), 0))
	}
	check := record.Check{Pattern: &record.Pattern{Command: "fd", Output: "needle"}}
	if run := newFixture(record.Plain, check).measure(append(steps, shellStep("fd", "a", 0))...); !*run.Passed {
		t.Errorf("%+v", run.Checks)
	}
}

func TestScore(t *testing.T) {
	met, unmet := record.Check{Name: "met", NotTool: "web"}, record.Check{Name: "unmet", Tool: "web", Weight: 3}
	critical := unmet
	critical.Critical = true
	grader, judged := record.Check{Name: "grader", Run: "x"}, record.Check{Name: "judged", Judge: "good"}
	const unknown = -1
	for name, test := range map[string]struct {
		checks []record.Check
		score  float64
		passed bool
	}{
		"weights":            {[]record.Check{met, unmet}, 0.25, false},
		"critical":           {[]record.Check{met, critical}, 0, false},
		"partial score":      {[]record.Check{met, grader}, 0.75, false},
		"judge":              {[]record.Check{met, judged}, 1, true},
		"skill under test":   {[]record.Check{met, {Name: "s", Skill: "fd-guide", Critical: true}}, 1, true},
		"another skill":      {[]record.Check{met, {Name: "s", Skill: "other"}}, 0.5, false},
		"only the skill":     {[]record.Check{{Name: "s", Skill: "fd-guide"}}, unknown, false},
		"broken grader":      {[]record.Check{critical, {Name: "broken", Run: "x"}}, unknown, false},
		"judge did not say":  {[]record.Check{met, {Name: "other", Judge: "good"}}, unknown, false},
		"regexp that is bad": {[]record.Check{met, {Name: "bad", Answer: "("}}, unknown, false},
	} {
		s := newFixture(record.Plain, test.checks...)
		s.run.Checks = []record.CheckResult{{Name: "grader", Score: new(0.5)}, {Name: "broken", Error: "no such grader"}}
		s.run.Judgement = &record.Judgement{Checks: []record.CheckResult{evidence.Result("judged", true, "")}}
		s.measure()
		run := s.measure() // a second time changes nothing
		score, known := run.Metrics[record.Score]
		if known != (test.score != unknown) || known != (run.Passed != nil) || known && (score != test.score || *run.Passed != test.passed) {
			t.Errorf("%s: score %v (known: %v), passed %v", name, score, known, run.Passed)
		}
		broken := slices.ContainsFunc(run.Findings, func(f record.Finding) bool { return f.Kind == record.BrokenCheck })
		if len(run.Checks) != len(test.checks) || broken != (!known && len(test.checks) > 1) {
			t.Errorf("%s: checks %+v, findings %v", name, run.Checks, run.Findings)
		}
	}
}

func TestOnlyRunsThatCountAreGraded(t *testing.T) {
	for status, graded := range map[record.Status]bool{record.Limit: true, record.InfraError: false, record.Incomplete: false} {
		s := newFixture(record.Plain, record.Check{Name: "c", Tool: "bash"})
		s.trace.Stop.Status = status
		if run := s.measure(); (run.Passed != nil) != graded || len(run.Findings) > 0 {
			t.Errorf("%s: passed %v, findings %v", status, run.Passed, run.Findings)
		}
	}
}
