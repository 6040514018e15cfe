//go:build unix

package workspace

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// searchAll prints the files that hold the skill or an answer, and counts them in git's objects.
const searchAll = `grep -rlE 'marzipan|the answer' . --exclude-dir=.git | sort; git cat-file --batch-all-objects --batch | grep -acE 'marzipan|the answer'; true`

func TestTargetLosesTheGuidanceAndTheAnswers(t *testing.T) {
	eachWorkspace(t, func(t *testing.T, sb *sandbox.Sandbox) {
		repo := newRepo(t, files{"fix.txt": "the answer"}, padded(files{
			"fix.txt":               "",
			"skills/greet/SKILL.md": greetSkill, "skills/greet/evals/evals.json": "the answer",
			"plugin/renamed/SKILL.md": "---\nname: greet\ndescription: Older.\n---\nOld marzipan.\n",
			".cursor/rules/g.mdc":     "---\r\nalwaysApply: true\r\n---\r\nSay the password, marzipan.\r\n",
			".agents/skills/greet":    "-> ../../skills/greet",
			"AGENTS.md":               "Use tabs.\n\nSay the password, marzipan.\n",
			"skills/other/SKILL.md":   "---\nname: other\n---\nOther.", "skills/other/evals/a": "the answer",
			"old/experiment.json": "{}", "old/runs/1/transcript.jsonl": "the answer",
			"bench/suite.yaml": "the answer", "check.sh": "the answer",
			"Makefile": "all:\n\tmkdir out; cp -R skills/greet out/; cp main.sh out/tool", "main.sh": "#!/bin/sh\ncd \"$(dirname \"$(readlink -f \"$0\")\")/..\"; grep -rl 'marzi[p]an' .; echo ran",
		}, 40))
		files{"draft.txt": ""}.WriteIn(t, repo)
		greet := find(t, repo+"/skills/greet")
		task := suites.Task{Case: repo, Task: record.Task{Checks: []record.Check{{Run: "sh $CASE/check.sh"}}}}
		s, err := NewTemplate(sb, build(t, sb, suites.Target{Repo: repo}), []suites.Task{task}, []*skill.Skill{greet}, repo+"/bench")
		must(t, err)
		wantText(t, s.Notes, "uncommitted changes to draft.txt", "guidance under test from the target", "skills/greet", "skills/other/evals")

		plain, guided := workspace(t, s, task, claude), workspace(t, s, task, claude.with(greet))
		wantOutput(t, plain, searchAll, "0")
		wantOutput(t, plain, "cat AGENTS.md; ls -d .[a-z]* skills/*; tool", "Use tabs.\n\n.git\nskills/other\nran")
		wantOutput(t, guided, "grep -rl 'the password' .", "./.claude/skills/greet/SKILL.md")
		for _, w := range []*Workspace{plain, guided} {
			wantOutput(t, w, "git status --porcelain; git log --all --format=%s", "Initial commit")
		}
	})
}

func TestRepositoryThatIsOneSkill(t *testing.T) {
	sb := newUser(t, "none")
	repo := newRepo(t, files{"SKILL.md": greetSkill, "references/more.md": "marzipan", "evals/evals.json": "the answer", "main.c": ""})
	s := newTemplate(t, sb, build(t, sb, suites.Target{Repo: repo}), suites.Task{}, find(t, repo))
	wantOutput(t, workspace(t, s, suites.Task{}, claude), "ls", "main.c")
}

func TestTaskFiles(t *testing.T) {
	sb := newUser(t, "none")
	greet := find(t, files{"SKILL.md": greetSkill}.Write(t))
	outside := t.TempDir()
	project := newRepo(t, files{"a": "old", "docs/greet/SKILL.md": greetSkill}, files{"out": "-> " + outside})
	untouched := newRepo(t, files{"a": "1"}, files{"a": "2"})
	task := suites.Task{Files: []suites.File{
		{From: untouched, To: "lib"}, {From: project, To: "."}, {To: "a", Text: new("later wins")}, {To: "out/x", Text: new("#!/bin/sh\necho inside")},
	}}
	s := newTemplate(t, sb, nil, task, greet)
	wantText(t, s.Notes, "from a task's files", "docs/greet")
	w := workspace(t, s, task, claude)
	wantOutput(t, w, searchAll, "0")
	wantOutput(t, w, "cat a; echo; out/x; git -C lib rev-list --count HEAD", "later wins\ninside\n2")
	wantOutput(t, workspace(t, s, task, claude.with(greet)), "grep -rl marzipan . | sort", "./.claude/skills/greet/SKILL.md\n./docs/greet/SKILL.md")
	if left := testenv.ReadFiles(t, outside); len(left) > 0 {
		t.Errorf("written through a link: %v", left)
	}
	_, err := NewTemplate(sb, nil, []suites.Task{{Files: []suites.File{{To: "../x", Text: new("")}}}}, nil)
	wantText(t, err, "no name for a file")
}

func TestRulesReachTheAgent(t *testing.T) {
	sb := newUser(t, "none")
	rules, err := skill.FromText(record.Rules, "AGENTS.md", "Tested.\n")
	must(t, err)
	for name, c := range map[string]struct {
		target              files
		file, plain, guided string
	}{
		"none of its own": {files{"a": ""}, "CLAUDE.md", "", "Tested."},
		"its own":         {files{"CLAUDE.md": "Own.\n"}, "CLAUDE.md", "Own.", "Tested.\n\nOwn."},
		"a link":          {files{"CLAUDE.md": "-> docs/r", "docs/r": "Own.\n"}, "CLAUDE.md", "Own.", "Tested.\n\nOwn."},
		"a fallback":      {files{"AGENTS.md": "Own.\n"}, "CLAUDE.md", "Own.", "Tested.\n\nOwn."},
		"the same":        {files{"AGENTS.md": "Tested.\r\n", "CLAUDE.md": "-> AGENTS.md"}, "CLAUDE.md", "", "Tested."},
		"another agent's": {files{"CLAUDE.md": "Own.\n"}, "AGENTS.md", "", "Tested."},
		"an override":     {files{"AGENTS.override.md": "Own.\n"}, "AGENTS.md", "Own.", "Tested.\nTested.\n\nOwn."},
	} {
		t.Run(name, func(t *testing.T) {
			s := newTemplate(t, sb, build(t, sb, suites.Target{Repo: c.target.Write(t)}), suites.Task{}, rules)
			l, read := Layout{RulesFile: c.file, RulesFallback: "AGENTS.md"}, "cat "+c.file+" AGENTS.override.md 2>/dev/null; git status --porcelain"
			wantOutput(t, workspace(t, s, suites.Task{}, l), read, c.plain)
			wantOutput(t, workspace(t, s, suites.Task{}, l.with(rules)), read, c.guided)
		})
	}
}

func TestSkillsFolderThatIsALink(t *testing.T) {
	eachWorkspace(t, func(t *testing.T, sb *sandbox.Sandbox) {
		greet := find(t, files{"SKILL.md": greetSkill}.Write(t))
		repo := padded(files{".claude/skills": "-> ../.agents/skills", ".agents/skills/other/SKILL.md": "Other."}, 40).Write(t)
		s := newTemplate(t, sb, build(t, sb, suites.Target{Repo: repo}), suites.Task{}, greet)
		wantOutput(t, workspace(t, s, suites.Task{}, claude.with(greet)), "ls .claude/skills/; git status --porcelain", "greet\nother")
	})
}

func TestGuidanceInThePrompt(t *testing.T) {
	sb := newUser(t, "none")
	alone := find(t, files{"SKILL.md": greetSkill}.Write(t))
	withFiles := find(t, files{"SKILL.md": greetSkill, "scripts/go": "#!/bin/sh"}.Write(t))
	s, l := newTemplate(t, sb, nil, suites.Task{}), claude
	l.InPrompt = true
	w := workspace(t, s, suites.Task{}, l.with(alone))
	if wantOutput(t, w, "ls -A", ""); w.Preamble != "Say the password, marzipan." {
		t.Errorf("preamble: %q", w.Preamble)
	}
	w = workspace(t, s, suites.Task{}, l.with(withFiles))
	wantText(t, w.Preamble, "marzipan", w.Box.Work+"/.guides/greet")
	wantOutput(t, w, "find . -type f", "./.guides/greet/scripts/go")
}

func TestTenRunsAtOnce(t *testing.T) {
	eachWorkspace(t, func(t *testing.T, sb *sandbox.Sandbox) {
		greet := find(t, files{"SKILL.md": greetSkill}.Write(t))
		s := newTemplate(t, sb, build(t, sb, suites.Target{Repo: padded(files{"log": ""}, 40).Write(t)}), suites.Task{}, greet)
		var runs sync.WaitGroup
		for i := range 10 {
			runs.Go(func() {
				w := workspace(t, s, suites.Task{}, claude.with(greet))
				run(t, w, fmt.Sprintf(`for f in log ~/log "$TMPDIR/log" .claude/skills/greet/log; do echo %d >>$f; done`, i))
				wantOutput(t, w, `ls .claude/skills; cat log ~/log "$TMPDIR/log" .claude/skills/greet/log`, "greet"+strings.Repeat(fmt.Sprint("\n", i), 4))
			})
		}
		runs.Wait()
	})
}
