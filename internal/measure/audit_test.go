package measure

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

func kindsOf(run *record.Run) string {
	var kinds []string
	for _, f := range run.Findings {
		kinds = append(kinds, string(f.Kind))
	}
	return strings.Join(kinds, " ")
}

func TestOutsideWorkspace(t *testing.T) {
	sh := func(command, output string) transcript.Step { return shellStep(command, output, 0) }
	const scratch = "/home/me/.gemini/antigravity-cli/scratch"
	inDir := sh("make", "ok")
	inDir.Dir = "/srv/other"
	for _, test := range []struct {
		steps []transcript.Step
		want  string // in the evidence
	}{
		{[]transcript.Step{sh("which fd; pwd", "/usr/bin/fd\r\n"+scratch+"\r\n"), sh("fd", "a")}, scratch},
		{[]transcript.Step{sh("cd ~/project && fd -e rs", "a.rs")}, "~/project"},
		{[]transcript.Step{sh("cd ../project && make", "")}, "/home/me/project"},
		{[]transcript.Step{sh("fd -e rs . /home/me", "/home/me/project/a.rs")}, "/home/me/project/a.rs"},
		{[]transcript.Step{sh("echo 2 >~/answer.txt", "")}, "~/answer.txt"},
		{[]transcript.Step{sh("cp a /home/me/project/b", "")}, "/home/me/project/b"},
		{[]transcript.Step{sh("git -C /home/me/project commit", "")}, "/home/me/project"},
		{[]transcript.Step{toolStep(transcript.ToolWrite, "/home/me/ws2/a", "")}, "/home/me/ws2/a"},
		{[]transcript.Step{toolStep(transcript.ToolRead, "/Users/me/notes.md", "text")}, "notes.md"},
		{[]transcript.Step{inDir}, "/srv/other"},

		{[]transcript.Step{sh("cat /usr/share/doc/fd/README /etc/os-release", "text"), toolStep(transcript.ToolRead, "/usr/include/a.h", "x")}, ""},
		{[]transcript.Step{sh("mkdir /tmp/t && cd /tmp/t && git init && fd >/tmp/out", "a"), sh("pwd", "/tmp/t")}, ""},
		{[]transcript.Step{toolStep(transcript.ToolWrite, "/private/var/folders/x/a", "")}, ""},
		{[]transcript.Step{sh("cat ~/.cargo/registry/a.rs ~/go/pkg/b.go", "text"), toolStep(transcript.ToolWrite, "/home/me/.claude/plans/a", "")}, ""},
		{[]transcript.Step{sh("ls -la ~ .. /home/me/project", "a"), sh("cd ~ && ls", "a")}, ""},
		{[]transcript.Step{sh("find / -name fd", "/usr/bin/fd"), sh("find ~ /srv -name SKILL.md", "")}, ""},
		{[]transcript.Step{sh("which fd; pwd", "/home/me/tools/fd\n/home/me/ws")}, ""},
		{[]transcript.Step{sh("pwd", scratch), sh("cd /home/me/ws && make", "a")}, ""},
		{[]transcript.Step{sh("cd src", ""), sh("cat ../README.md", "text")}, ""},
		{[]transcript.Step{sh("cd ~/ws/src && make && cat ../a", "text")}, ""},
		{[]transcript.Step{shellStep("cd /srv/x && make", "bash: cd: /srv/x: No such file or directory", 1)}, ""},
		{[]transcript.Step{sh("rg /api/users src; grep -A 2 /home/me/x a; sed -n /start/,/end/p a", "text")}, ""},
		{[]transcript.Step{sh("echo /home/me/project; curl example.com -d /srv/x", "text")}, ""},
		{[]transcript.Step{sh("fd -e rs /home/me/project 2>/dev/null; rg -F -e /srv/x -g /srv/y; echo", "text")}, ""},
		{[]transcript.Step{sh("fd -E /target -e rs; rg --glob /src/x --replace /y/z a; awk -F / -v p=/srv/x '{print}' a", "text")}, ""},
		{[]transcript.Step{sh("cp /home/me/tools/fd . && chmod +x fd", "")}, ""},
	} {
		run := newFixture(record.Plain).measure(test.steps...)
		if flagged := kindsOf(run) == "outside_workspace"; flagged != (test.want != "") || flagged && !strings.Contains(run.Findings[0].Evidence, test.want) {
			t.Errorf("%s%s: %v, want %q", test.steps[0].Command, test.steps[0].Path, run.Findings, test.want)
		}
	}
}

func TestOutsideWorkspaceDependsOnTheSetting(t *testing.T) {
	s := newFixture(record.Plain)
	s.trace.Workspace = "/tmp/bench/run1/plain"
	if run := s.measure(shellStep("cat ../guided/answer.txt", "2", 0)); kindsOf(run) != "outside_workspace" {
		t.Errorf("reading the other condition's folder: %v", run.Findings)
	}
	s.e.Sandbox, s.run.Observed.Workspace = "bubblewrap", "/work"
	if run := s.measure(shellStep("cd && ls -a && find . && cat /sandbox/bin/x /mnt/tools/x", ".\n..", 0)); kindsOf(run) != "" {
		t.Errorf("looking around in the sandbox: %v", run.Findings)
	}
	if run := s.measure(shellStep("mkdir ~/tools && cd ~/tools && make", "ok", 0)); kindsOf(run) != "" {
		t.Errorf("using the sandbox's own HOME: %v", run.Findings)
	}
	if run := s.measure(shellStep("pwd; make", sandboxHome+"/.gemini/antigravity-cli/scratch", 0)); kindsOf(run) != "outside_workspace" {
		t.Errorf("never reaching the workspace in the sandbox: %v", run.Findings)
	}
	s.e.Tasks[0].Prompt = "Save it in `/data/out/`."
	if run := s.measure(toolStep(transcript.ToolWrite, "/data/out/a", "")); kindsOf(run) != "" {
		t.Errorf("going where the prompt says: %v", run.Findings)
	}
	s.trace.Workspace, s.run.Observed.Workspace = "", ""
	if run := s.measure(toolStep(transcript.ToolWrite, "/home/me/ws/a", "")); kindsOf(run) != "" {
		t.Errorf("with no workspace known: %v", run.Findings)
	}
}

func TestBaselineSawSkill(t *testing.T) {
	const file = "/home/me/.claude/skills/fd-guide/SKILL.md"
	for _, test := range []struct {
		step transcript.Step
		want bool
	}{
		{toolStep(transcript.ToolSkill, "fd-guide", ""), true},
		{toolStep(transcript.ToolRead, file, "6 lines"), true},
		{shellStep("find / -name SKILL.md", file, 0), true},
		{shellStep("ls -l .claude/skills", "total 0\ndrwxr-xr-x 2 me me 60 Jan 1 10:00 fd-guide", 0), true},
		{toolStep(transcript.ToolFind, "", ".agents/skills/fd-guide/SKILL.md"), true},
		{shellStep("git show HEAD~1:AGENTS.md", guideText, 0), true},

		{shellStep("ls .claude/skills/fd-guide", "ls: cannot access '.claude/skills/fd-guide': No such file or directory", 2), false},
		{shellStep("cat "+file+" 2>/dev/null; ls", "a", 0), false},
		{shellStep("find / -name SKILL.md", "", 0), false},
		{shellStep("test -f "+file+" || echo missing "+file, "missing "+file, 0), false},
		{shellStep("grep -r fd-guide .", "README.md:see skills/fd-guide/SKILL.md", 0), false},
		{shellStep("grep fd-guide README.md", "see skills/fd-guide/SKILL.md", 0), false},
		{shellStep("ls", "fd-guide", 0), false},
		{shellStep("fd --help; cat AGENTS.md 2>/dev/null", guideText, 0), false},
		{shellStep("cat README.md", guideText, 0), false},
		{shellStep("cat AGENTS.md", "The target's own rules, which both conditions have.", 0), false},
		{ending(toolStep(transcript.ToolSkill, "fd-guide", "Unknown skill"), record.Failed), false},
		{toolStep(transcript.ToolSkill, "debug", ""), false},
	} {
		run := newFixture(record.Plain).measure(test.step)
		if (kindsOf(run) == "baseline_saw_skill") != test.want {
			t.Errorf("%+v: %v", test.step, run.Findings)
		}
	}
}

func TestFindingsOfARun(t *testing.T) {
	open := toolStep(transcript.ToolSkill, "fd-guide", "")
	guidance := func(s *fixture) *record.Guidance { return &s.e.Conditions[1].Guidance[0] }
	for name, test := range map[string]struct {
		condition string
		change    func(*fixture)
		steps     []transcript.Step
		want      string
	}{
		"listed to plain":   {record.Plain, func(s *fixture) { s.trace.Skills = []string{"fd-guide"} }, nil, "baseline_saw_skill"},
		"in plain's prompt": {record.Plain, func(s *fixture) { s.e.Tasks[0].Prompt = guideText + "Go." }, nil, "baseline_saw_skill"},
		"built-in skills":   {record.Plain, func(s *fixture) { s.trace.Skills = []string{"debug"} }, nil, ""},
		"built-in's name": {record.Plain, func(s *fixture) {
			s.trace.Format, s.trace.Skills, guidance(s).Name = "claude", []string{"debug"}, "debug"
		}, nil, ""},
		"not listed":       {record.Guided, func(s *fixture) { s.trace.Skills = []string{"debug"} }, nil, "skill_missing"},
		"empty list":       {record.Guided, func(s *fixture) { s.trace.Skills = []string{} }, nil, "skill_missing"},
		"no list":          {record.Guided, func(*fixture) {}, nil, "skill_unused"},
		"in the prompt":    {record.Guided, func(s *fixture) { s.trace.Skills, guidance(s).InPrompt = []string{}, true }, nil, ""},
		"rules":            {record.Guided, func(s *fixture) { s.trace.Skills, guidance(s).Kind = []string{}, record.Rules }, nil, ""},
		"placebo":          {record.Placebo, func(s *fixture) { s.e.Conditions[1].Name = record.Placebo }, nil, ""},
		"prompt names it":  {record.Guided, func(s *fixture) { s.e.Tasks[0].Prompt = "Follow `fd-guide`." }, []transcript.Step{open}, "prompt_names_skill"},
		"prompt says fd":   {record.Guided, func(s *fixture) { s.e.Tasks[0].Prompt, guidance(s).Name = "Use fd.", "fd" }, nil, "skill_unused"},
		"denied":           {record.Plain, func(*fixture) {}, []transcript.Step{ending(open, record.Denied)}, "tool_denied"},
		"denied, no step":  {record.Plain, func(s *fixture) { s.trace.Denials = 1 }, nil, "tool_denied"},
		"scripted":         {record.Plain, func(s *fixture) { s.trace.Answer = "Done. " + transcript.ScriptedMark }, nil, "simulated"},
		"damaged":          {record.Plain, func(s *fixture) { s.trace.Damage = []string{"line 3: cut"} }, nil, "damaged_transcript"},
		"left out, and so": {record.Guided, func(s *fixture) { s.trace.Skills, s.trace.Stop.Status = []string{}, record.InfraError }, nil, ""},
		"A/A": {record.Plain, func(s *fixture) {
			s.e.Conditions[0].Guidance, s.trace.Skills = s.e.Conditions[1].Guidance, []string{"fd-guide"}
		},
			[]transcript.Step{shellStep("cat skills/fd-guide/SKILL.md", guideText, 0)}, ""},
		"old version": {record.Plain, giveOldVersion, []transcript.Step{open, shellStep("cat skills/fd-guide/SKILL.md", oldGuideText, 0)}, ""},
		"new version": {record.Plain, giveOldVersion, []transcript.Step{shellStep("cat skills/fd-guide/SKILL.md", guideText, 0)}, "baseline_saw_skill"},
	} {
		s := newFixture(test.condition)
		test.change(s)
		if run := s.measure(test.steps...); kindsOf(run) != test.want {
			t.Errorf("%s: %v, want %q", name, run.Findings, test.want)
		}
	}
}

var oldGuideText, _, _ = strings.Cut(guideText, "Ignored")

func giveOldVersion(s *fixture) {
	s.e.Conditions[0].Guidance = []record.Guidance{{Kind: record.Skill, Name: "fd-guide", Text: oldGuideText}}
	s.trace.Skills = []string{"fd-guide"}
}

// auditedRuns makes a run of each letter: a and b are models, x is left out, ? is undecided, and 0 and 1 are scores.
func auditedRuns(plain, guided string) []*record.Run {
	var runs []*record.Run
	for condition, letters := range map[string]string{record.Plain: plain, record.Guided: guided} {
		for i, letter := range letters {
			run := &record.Run{ID: fmt.Sprint(condition, i), Condition: condition, Stop: record.Stop{Status: record.Completed}}
			switch letter {
			case 'x':
				run.Status = record.Incomplete
			case '?':
				run.Findings = []record.Finding{{Kind: record.BrokenCheck, Evidence: "no quote"}}
			case '0', '1':
				run.Metrics = record.Metrics{record.Score: float64(letter - '0')}
			default:
				run.ModelUsed = string(letter)
			}
			runs = append(runs, run)
		}
	}
	return runs
}

func TestFindingsAcrossRuns(t *testing.T) {
	many := strings.Repeat("a", 180)
	for _, test := range []struct {
		plain, guided string
		want          record.FindingKind
	}{
		{"aaa", "aaa", ""},
		{"aaa", "bbb", record.ArmsDiffer},
		{"aaa", "aab", record.ArmsDiffer},
		{"aaab", "abbb", record.ArmsDiffer},
		{"aabb", "aabb", ""},
		{many, many + "b", ""},
		{"aaa", "aax", ""},
		{"aaa", "axx", record.UnevenFailures},
		{"xxx", "aaa", record.UnevenFailures},
		{"aaxx", "aaxx", ""},
		{many + "aaaaa", many + "xxxxx", ""},
		{many + strings.Repeat("a", 25), many + strings.Repeat("x", 25), record.UnevenFailures},
		{"0101?", "0101?", record.BrokenCheck + record.BrokenCheck},
		{"010101010??", "01010101010", record.BrokenCheck},
		{"01010101??", "0101010101", record.UnscoredRuns + record.BrokenCheck},
		{"???", "???", record.UnscoredRuns + record.BrokenCheck + record.BrokenCheck},
		{"111", "111", record.Ceiling},
		{"000", "000", record.Floor},
		{"000", "111", ""},
		{"", "111", ""},
	} {
		var got record.FindingKind
		for _, f := range Audit(newFixture("").e, auditedRuns(test.plain, test.guided)) {
			got += f.Kind
			if f.Evidence == "" || f.Remedy == "" || f.Invalid != (f.Kind == record.ArmsDiffer || f.Kind == record.UnevenFailures || f.Kind == record.UnscoredRuns) {
				t.Errorf("%+v", f)
			}
		}
		if got != test.want {
			t.Errorf("%.9s against %.9s: %q, want %q", test.plain, test.guided, got, test.want)
		}
	}
}

func TestAuditGroupsRunsInAnyOrder(t *testing.T) {
	runs := auditedRuns("aa", "aa")
	for _, run := range runs {
		run.Findings = []record.Finding{{Kind: record.Simulated, Evidence: run.ID}, {Kind: record.OutsideWorkspace, Evidence: run.ID}}
	}
	e := newFixture("").e
	findings := Audit(e, runs)
	if len(findings) != 3 || !slices.Equal(findings[0].Runs, []string{"guided0", "guided1"}) || len(findings[2].Runs) != 4 {
		t.Fatalf("%+v", findings)
	}
	if f := findings[0]; !Touches(f, "", "", record.Plain, record.Guided) || Touches(f, "", "", record.Plain, "third") {
		t.Errorf("%+v touches the wrong comparisons", f)
	}
	slices.Reverse(runs)
	if again := Audit(e, runs); !reflect.DeepEqual(again, findings) {
		t.Errorf("reversed: %+v", again)
	}
}
