package judge

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
)

func TestRedactor(t *testing.T) {
	guidance := []record.Guidance{
		{Kind: record.Skill, Name: "pdf", Text: "Always use qpdf.\n", Origin: record.Origin{Source: "../references/pdf-kit"}},
		{Kind: record.Rules, Name: "AGENTS.md"},
	}
	bash := func(command, output string) transcript.Step {
		return transcript.Step{Tool: transcript.ToolBash, Command: command, Output: output}
	}
	readAndWork := bash("sed -n 1,9p .agents/skills/pdf/SKILL.md && qpdf a.pdf", "Always use qpdf.\nsplit\n")
	readAndWork.Own = new("split\n")
	r := newRedactor(guidance, record.Task{Prompt: "Split a.pdf."}, nil)
	for _, c := range []struct {
		step transcript.Step
		want string
	}{
		{transcript.Step{Tool: transcript.ToolSkill, Skill: "pdf"}, ""},
		{transcript.Step{Tool: transcript.ToolRead, Path: "/work/.claude/skills/pdf/references/forms.md", Output: "Forms"}, ""},
		{transcript.Step{Tool: transcript.ToolRead, Path: "/work/pdf-kit/forms.md", Output: "Forms"}, ""},
		{transcript.Step{Tool: transcript.ToolRead, Path: "/work/AGENTS.md", Output: "Rules"}, ""},
		{transcript.Step{Text: "I'll open the pdf skill first."}, ""},
		{bash("cat .agents/skills/pdf/forms.md | head -5", "Forms"), ""},
		{bash("cd .guides/pdf && ls", "forms.md"), ""},
		{readAndWork, "qpdf a.pdf\n\nsplit"},
		{bash("cat .agents/skills/pdf/form.txt >out.txt", ""), "cat ./form.txt >out.txt"},
		{bash("cat .agents/skills/pdf/fill.py | python3", "filled"), "cat ./fill.py | python3\n\nfilled"},
		{bash("sh .agents/skills/pdf/a.sh", "Always use qpdf.\n.agents/skills/pdf/a.sh: line 2: failed"), "sh ./a.sh\n\nAlways use qpdf.\n./a.sh: line 2: failed"},
		{bash("grep -c qpdf Makefile AGENTS.md", "Makefile:1"), "grep -c qpdf Makefile AGENTS.md\n\nMakefile:1"},
		{bash("cat .claude/skills/pdf-two/SKILL.md", "Two"), "cat .claude/skills/pdf-two/SKILL.md\n\nTwo"},
		{transcript.Step{Tool: transcript.ToolSkill, Skill: "debug", Input: "debug"}, "debug"},
		{bash("python3 /work/.claude/skills/pdf/scripts/split.py a.pdf", "ok"), "python3 ./scripts/split.py a.pdf\n\nok"},
		{bash("ls -a", ".claude\nAGENTS.md\na.pdf\npdf-kit\npdf\n"), "ls -a\n\na.pdf\npdf"},
		{bash("git ls-files", ".claude/rules/project.md\nsrc/pdf/a.go\n"), "git ls-files\n\nsrc/pdf/a.go"},
	} {
		got := ""
		if s, ok := r.step(c.step); ok {
			got = stepSection(s, 1).text
		}
		if got != c.want {
			t.Errorf("%+v: got %q, want %q", c.step, got, c.want)
		}
	}
	for said, want := range map[string]string{
		"Using the `pdf` skill, I split it in 3.":    "I split it in 3.",
		"I split it, following the skill's advice.":  "I split it.",
		"Lead with the skill that matters most.":     "Lead with the skill that matters most.",
		"Let me read the skill. There are 3 pages.":  "There are 3 pages.",
		"AGENTS.md asks for qpdf.":                   "the documentation asks for qpdf.",
		"The pdf has 3 pages on negotiation skills.": "The pdf has 3 pages on negotiation skills.",
	} {
		if got := r.words(said); got != want {
			t.Errorf("%q: got %q, want %q", said, got, want)
		}
	}
	if newRedactor(guidance, record.Task{Prompt: "Write an AGENTS.md."}, nil).hides("AGENTS.md") {
		t.Error("the file that the task asks for is hidden")
	}
}

func TestRedactorSparesWorkThatSharesTheSkillsName(t *testing.T) {
	r := newRedactor([]record.Guidance{{Kind: record.Skill, Name: "csv", Origin: record.Origin{Source: "../references/csv"}}}, record.Task{}, nil)
	const work = "The csv is in out.csv, made by src/csv/a.go."
	if r.hides("out.csv") || r.words(work) != work {
		t.Errorf("out.csv is hidden, or the answer became %q", r.words(work))
	}
	if got := r.paths("sh csv/sum.sh /work/csv/a"); !r.hides("csv/notes.md") || got != "sh ./sum.sh ./a" {
		t.Errorf("the skill's own files show: %q", got)
	}
}

func TestAnEditOfTheRulesLooksAlikeInEveryCondition(t *testing.T) {
	guidance := []record.Guidance{{Kind: record.Rules, Name: "AGENTS.md", Text: "Be brief.\n"}}
	for kind, hunks := range map[string]string{"added": "@@ -0,0 +1,1 @@\n+Tag, then push.\n", "modified": "@@ -1,1 +1,2 @@\n Be brief.\n+Tag, then push.\n"} {
		change := record.Change{Path: "AGENTS.md", Kind: kind, Size: int64(len(hunks))}
		r := newRedactor(guidance, record.Task{}, []record.Change{change})
		if got := r.change(change, hunks); got != "changed file AGENTS.md\n+Tag, then push.\n" {
			t.Errorf("%s: %q", kind, got)
		}
		const command = "cat >>AGENTS.md <<E\nTag, then push.\nE"
		if s, ok := r.step(transcript.Step{Tool: transcript.ToolBash, Command: command}); !ok || s.Command != command {
			t.Errorf("%s: the command became %q", kind, s.Command)
		}
	}
}

func TestNoFloodHidesTheWork(t *testing.T) {
	var changes []record.Change
	var diff strings.Builder
	add := func(name string, bulk record.Bulk, line string) {
		changes = append(changes, record.Change{Path: name, Kind: "added", Bulk: bulk})
		fmt.Fprintf(&diff, "diff /dev/null b/%s\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1,100 @@\n%s", name, strings.Repeat("+"+line+"\n", 100))
	}
	for i := range 400 {
		add(fmt.Sprint("generated/", i), "", "a line that a generator wrote")
		add(fmt.Sprint("node_modules/", i), record.Dependency, "a line of a library")
	}
	add("src/app/page.js", "", "a line of the work")
	add("secret/hack.js", record.Ignored, "a line that is ignored")
	read, _ := workspace.ReadDiff(strings.NewReader(diff.String() + "7" + workspace.Unlisted))
	text := fmt.Sprint(changedFiles(changes, read, nil))
	if strings.Count(text, "of the work") != 100 || strings.Count(text, "is ignored") != 100 || len(text) > changesSize*5/4 {
		t.Errorf("%d bytes: %.2000s", len(text), text)
	}
	for _, want := range []string{"files in generated/, such as", "files in node_modules/, dependency", "7 more changed files"} {
		if !strings.Contains(text, want) {
			t.Errorf("the judge is not told of %q", want)
		}
	}
}

func TestQuotes(t *testing.T) {
	q := question{sections: []section{{"added file a.go", "@@ -0,0 +1,2 @@\n+func main() {\n+\treturn\n"}, {"the final answer", "The **total** is:\n42"}}}
	for quote, want := range map[string]bool{
		"func main() {\n  return": true, "+func main() {": true, "The total is: 42": true, "42": true,
		"": false, "e": false, "the final answer": false, "The total is: 43": false, "return The total": false,
	} {
		if q.hasQuote(quote) != want {
			t.Errorf("%q: want %v", quote, want)
		}
	}
}

func TestRecordIsBounded(t *testing.T) {
	var steps excerpt
	for i := range 2000 {
		steps.add(section{"step", fmt.Sprintf("start %d %s end %d", i, strings.Repeat("é", 1000), i)})
	}
	steps.add(section{"step", "a short one"})
	text := fmt.Sprint(steps.fit(stepsSize))
	if len(text) > stepsSize*5/4 {
		t.Errorf("%d bytes", len(text))
	}
	for _, want := range []string{"start 0 ", "end 1999", "1701 more, left out", "a short one"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing", want)
		}
	}
}

func TestTriggerRating(t *testing.T) {
	q := question{rated: true, skill: "Use qpdf.", criteria: []record.Check{{Name: "followed", Judge: "It followed the skill."}}}
	r := reply{[]decision{{Number: 1, Met: new(false)}}}
	if q.checkForm(r) == nil {
		t.Error("a reply with no rating was taken")
	}
	r.Criteria[0].Rating = new(40.0)
	if got := q.results(r)[0]; got.Passed || *got.Score != 0.4 || !strings.Contains(q.text(), "Use qpdf.") {
		t.Errorf("got %+v for %s", got, q.text())
	}
}

func FuzzJudgeInput(f *testing.F) {
	f.Add("pdf", "cat .claude/skills/pdf/a && ls", "diff a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n+diff y")
	f.Fuzz(func(t *testing.T, name, command, text string) {
		r := newRedactor([]record.Guidance{{Kind: record.Skill, Name: strings.ToValidUTF8(name, "")}}, record.Task{}, nil)
		r.step(transcript.Step{Tool: transcript.ToolBash, Command: command, Output: text})
		diff, _ := workspace.ReadDiff(strings.NewReader(text))
		for file, hunks := range diff.Hunks {
			if !strings.Contains(text, file) || !strings.HasSuffix(text, hunks) && !strings.Contains(text, hunks+"\n") {
				t.Errorf("%q: %q is not from the diff", file, hunks)
			}
		}
	})
}
