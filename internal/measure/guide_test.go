package measure

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

const (
	guideDir  = ".agents/skills/fd-guide"
	totalLine = "The total is 4817 files."
)

// fixtureWithFiles has a skill whose page shows what its script prints.
func fixtureWithFiles(condition string, checks ...record.Check) *fixture {
	s := newFixture(condition, checks...)
	guided := &s.e.Conditions[1]
	guided.Guidance[0].Files = []record.GuidanceFile{
		{Path: "references/sample.md", Text: "# Sample\n\n" + totalLine + "\n"},
		{Path: "scripts/build.sh", Shared: true}, {Path: "scripts/count.py", Text: "print(total)\n"}, {Path: "templates/report.md"},
	}
	return s
}

func TestTextOfTheGuidanceMeetsNoCheck(t *testing.T) {
	const page = guideDir + "/references/sample.md"
	bySubagent := toolStep(transcript.ToolRead, page, totalLine)
	bySubagent.Subagent = true
	sh := func(command, output string) []transcript.Step {
		return []transcript.Step{shellStep(command, output, 0)}
	}
	tool := func(tool transcript.Tool, path, output string) []transcript.Step {
		return []transcript.Step{toolStep(tool, path, output)}
	}
	for _, test := range []struct {
		steps []transcript.Step
		want  bool
	}{
		{tool(transcript.ToolRead, "/home/me/ws/"+page, "3\t"+totalLine), false},
		{tool(transcript.ToolSkill, "fd-guide", totalLine), false},
		{tool(transcript.ToolGrep, "", page+":3:"+totalLine), false},
		{tool(transcript.ToolGrep, ".", "File: "+page+"\nL3: "+totalLine), false},
		{tool(transcript.ToolAgent, "", "It says:\n> "+totalLine), false},
		{[]transcript.Step{bySubagent, toolStep(transcript.ToolAgent, "", "I make it 4817.")}, false},
		{sh("head -5 "+page, totalLine), false},
		{sh("cd "+guideDir+" && cat references/*.md | tr a-z A-Z", strings.ToUpper(totalLine)), false},
		{sh("grep -rn total .", "./"+page+":3:"+totalLine), false},
		{sh("grep -rh total .", totalLine), false},
		{sh("rg --hidden -C1 Sample", page+"-3-"+totalLine), false},
		{sh("grep -rhoE '[0-9]{4}' . | sort -u", "4817"), false},
		{sh("find . -name '*.md' | xargs cat", totalLine), false},
		{sh("git show HEAD", "+++ b/"+page+"\n+"+totalLine), false},
		{sh("git show HEAD:"+page, totalLine), false},
		{sh("find . -name '*.md' -exec cat {} +", totalLine), false},
		{sh(`for f in .agents/skills/*/references/*; do cat "$f"; done; for f in $(find . -type f); do cat $f; done`, totalLine), false},
		{sh("cat .agents/skills/*/references/*", totalLine), false},
		{sh("grep -ro '48[0-9]*' .", "./"+page+":4817"), false},
		{sh("grep -r total . | cut -d: -f2", totalLine), false},
		{sh("make; grep -o '48[0-9]*' "+page, "built\n4817"), false},
		{sh("cat "+page+" && make", "# Sample\n\n"+totalLine+"\nbuilt"), false},
		{sh(`python3 -c "print(open('`+page+`').read())"`, totalLine), false},
		{append(sh("cp "+page+" notes.md", ""), sh("cat notes.md", totalLine)...), false},
		{append(sh("cat "+page+" >>notes.md", ""), sh("grep -r total .", "./notes.md:"+totalLine)...), false},

		{append(sh("cp "+guideDir+"/templates/report.md notes.md", ""), sh("cat notes.md", totalLine)...), true},
		{sh("python3 "+guideDir+"/scripts/count.py", totalLine), true},
		{sh("python3 "+guideDir+"/scripts/count.py | tail -1", totalLine), true},
		{sh("cat "+page+"; python3 "+guideDir+"/scripts/count.py", "# Sample\n\n"+totalLine+"\n"+totalLine), true},
		{sh("cat "+guideDir+"/SKILL.md; wc -l list", guideText+"4817 list"), true},
		{sh("cat "+guideDir+"/result.txt", totalLine), true},
		{sh("./count; grep -rn TODO .", totalLine), true},
		{sh("cat out/*.txt", totalLine), true},
		{sh(`cat "$OUT"`, totalLine), true},
		{sh("git diff", "+++ b/out.txt\n+"+totalLine), true},
		{sh("cat README.md", totalLine), true},
		{sh("grep -r total .", "./"+page+":"+totalLine+"\n./log/a.txt:"+totalLine), true},
		{sh("grep -ro x . | wc -l", "4817"), true},
		{tool(transcript.ToolAgent, "", "I make it 4817."), true},
	} {
		s := fixtureWithFiles(record.Guided, record.Check{Name: "output", Output: "4817"}, record.Check{Name: "pattern", Pattern: &record.Pattern{Output: "4817"}})
		for _, result := range s.measure(test.steps...).Checks {
			if result.Passed != test.want {
				t.Errorf("%+v: %+v, want %v", test.steps, result, test.want)
			}
		}
	}
}

func TestASearchOfTheGuidanceIsNotTheCommandThatACheckWants(t *testing.T) {
	s := fixtureWithFiles(record.Guided,
		record.Check{Name: "pattern", Pattern: &record.Pattern{Command: "fd.*-I"}},
		record.Check{Name: "ran", Ran: &record.Ran{Program: "grep"}},
		record.Check{Name: "tool", Tool: "bash"})
	for _, result := range s.measure(shellStep("grep 'fd -I' "+guideDir+"/SKILL.md", "fd -I", 0)).Checks {
		if result.Passed {
			t.Errorf("%+v", result)
		}
	}
}

func TestOnlyTheRulesUnderTestAreTakenFromARulesFile(t *testing.T) {
	s := newFixture(record.Guided, record.Check{Name: "guidance", Output: "4817"}, record.Check{Name: "project", Output: "tabs"})
	s.e.Conditions[1].Guidance = []record.Guidance{{Kind: record.Rules, Name: "tips.md", Text: totalLine}}
	for _, step := range []transcript.Step{
		toolStep(transcript.ToolRead, "CLAUDE.md", "  1→"+totalLine+"\n  2→Indent with tabs."),
		shellStep("cat AGENTS.md", totalLine+"\nIndent with tabs.", 0),
		shellStep("rg -n s", "AGENTS.md:1:"+totalLine+"\nAGENTS.md:2:Indent with tabs.", 0),
	} {
		if checks := s.measure(step).Checks; checks[0].Passed || !checks[1].Passed {
			t.Errorf("%+v: %+v", step, checks)
		}
	}
}

func TestChecksThatOnlyTheGuidanceCanMeetAreNotScored(t *testing.T) {
	for _, test := range []struct {
		check  record.Check
		scored bool
	}{
		{record.Check{Skill: "fd-guide/references/sample.md"}, false},
		{record.Check{Tool: "Skill"}, false},
		{record.Check{Ran: &record.Ran{Program: "count.py"}}, false},
		{record.Check{Ran: &record.Ran{Program: "python3|python", Args: `count\.py .*--all`}}, false},
		{record.Check{Ran: &record.Ran{Program: "cat", Args: "references/sample.md"}}, false},
		{record.Check{Pattern: &record.Pattern{Command: `(python|uv run).*skills/fd-guide/`}}, false},
		{record.Check{Answer: `(?i)references/sample\.md`}, false},
		{record.Check{Run: "grep -q scripts/count.py $RESULTS/trace.jsonl"}, false},

		{record.Check{Run: "! grep -q scripts/count.py $RESULTS/trace.jsonl"}, true},
		{record.Check{Ran: &record.Ran{Program: "count.py|wc"}}, true},
		{record.Check{Ran: &record.Ran{Program: "build.sh"}}, true},
		{record.Check{Pattern: &record.Pattern{Command: `count\.py|wc -l`}}, true},
		{record.Check{Pattern: &record.Pattern{Command: `cat report\.md`}}, true},
		{record.Check{Answer: `SKILL\.md`}, true},
		{record.Check{NotSkill: "fd-guide"}, true},
	} {
		s := fixtureWithFiles(record.Guided, test.check)
		if Scored(s.e, test.check) != test.scored {
			t.Errorf("%s: want scored %v", asJSON(test.check), test.scored)
		}
		if s.e.Conditions[0].Guidance = s.e.Conditions[1].Guidance; test.check.Skill == "" && !Scored(s.e, test.check) {
			t.Errorf("%s is not scored, though every condition has the skill", asJSON(test.check))
		}
	}
	s := fixtureWithFiles(record.Guided, record.Check{Name: "page", Skill: "fd-guide/references/sample.md"})
	if run := s.measure(shellStep("cat "+guideDir+"/references/sample.md", totalLine, 0)); !run.Checks[0].Passed {
		t.Errorf("the page was read: %+v", run.Checks)
	}
}

func asJSON(check record.Check) string {
	data, _ := json.Marshal(check)
	return string(data)
}

func TestAnswersInGuidance(t *testing.T) {
	contains := func(text string) record.Check {
		return record.Check{Contains: &record.Contains{File: "out", Text: text}}
	}
	for _, test := range []struct {
		check record.Check
		want  bool
	}{
		{contains("4817"), true},
		{contains("find files by their extension"), true},
		{record.Check{Contains: &record.Contains{File: "out", Match: `^(4817|4818)$`}}, true},
		{record.Check{JSON: &record.JSONValue{File: "out", Equals: []byte(`{"n": [4817]}`)}}, true},
		{record.Check{Answer: `(?i)\b4817\b`}, true},
		{record.Check{Ran: &record.Ran{Program: "wc", Output: `\s*4817`}}, true},
		{record.Check{Run: "test -f out && grep -qx 4817 out"}, true},
		{record.Check{Run: `[ "$(cat out)" = 4817 ]`}, true},

		{contains("total"), false},
		{contains("Ignored files"), false},
		{contains("481"), false},
		{contains("Find the files"), false},
		{record.Check{Answer: `\d+ files`}, false},
		{record.Check{Run: "! grep -q 4817 out"}, false},
	} {
		s := fixtureWithFiles(record.Guided, test.check)
		found := Audit(s.e, nil)
		if (len(found) == 1 && found[0].Kind == record.AnswerInGuidance && !found[0].Invalid) != test.want {
			t.Errorf("%s: %+v", asJSON(test.check), found)
		}
		s.e.Tasks[0].Prompt = "Find files by their extension. There are 4817."
		if found := AnswersInGuidance(s.e); len(found) > 0 {
			t.Errorf("the prompt has it too: %+v", found)
		}
	}
}

func TestEveryConditionIsWatchedForAnothersGuidance(t *testing.T) {
	for _, test := range []struct {
		step transcript.Step
		want string
	}{
		{toolStep(transcript.ToolSkill, "fd-guide", ""), "saw_other_guidance"},
		{shellStep("cat /opt/skills/fd-guide/references/sample.md", totalLine, 0), "saw_other_guidance"},
		{shellStep("git show HEAD~1:AGENTS.md", guideText, 0), "saw_other_guidance"},
		{toolStep(transcript.ToolSkill, "notes", ""), ""},
	} {
		s := fixtureWithFiles(record.Placebo)
		s.e.Conditions = append(s.e.Conditions, record.Condition{Name: record.Placebo, Guidance: []record.Guidance{{Kind: record.Skill, Name: "notes"}}})
		run := s.measure(test.step)
		if kindsOf(run) != test.want {
			t.Errorf("%+v: %v", test.step, run.Findings)
		}
		for _, f := range Audit(s.e, []*record.Run{run}) {
			if !f.Invalid || !Touches(f, "", "", record.Plain, record.Placebo) || Touches(f, "", "", record.Plain, record.Guided) {
				t.Errorf("it voids the wrong comparisons: %+v", f)
			}
		}
	}
}
