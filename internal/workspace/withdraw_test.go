//go:build unix

package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

const fixedDates = `export GIT_AUTHOR_DATE='2025-02-01T00:00:00Z' GIT_COMMITTER_DATE='2025-02-01T00:00:00Z'
	git() { command git -c user.name=t -c user.email=t@example.com "$@"; }
`

// allObjects prints every object of a repository, reachable or not.
const allObjects = "git cat-file --batch-all-objects --batch"

func TestWithdrawalLeavesWhatThePlainAgentLeaves(t *testing.T) {
	const view = `find . -name .git -prune -o -print | grep -v ^./pad | sort; cat CLAUDE.md; readlink CLAUDE.md
		git diff-index --name-only HEAD; git status --short; git log --branches --format='%H %d %s'; git log --format=%T stash -- 2>&-; git stash list --format=%T; git reflog; git fsck --no-dangling 2>&1
		` + allObjects + ` | grep -ac 'marzipan\|nougat'; true`
	eachWorkspace(t, func(t *testing.T, sb *sandbox.Sandbox) {
		greet := find(t, files{"SKILL.md": greetSkill, "scripts/empty.py": ""}.Write(t))
		rules := find(t, files{"AGENTS.md": "# Rules\n\nEat nougat.\nEat more nougat.\n"}.Write(t)+"/AGENTS.md")
		for name, c := range map[string]struct {
			target      files
			links       map[string]string
			setup, work string
			inPrompt    bool
		}{
			"untouched":     {work: "true"},
			"in the prompt": {work: "echo x >new", inPrompt: true},
			"leftovers":     {work: "mkdir -p .claude; echo {} >.claude/settings.json; echo marzipan 2>&- >.claude/skills/greet/cache; chmod -R a-w .claude/skills 2>&-; true"},
			"own rules":     {target: files{"CLAUDE.md": "Use tabs.\n"}, work: "echo Mine. >>CLAUDE.md"},
			"linked rules":  {target: files{"AGENTS.md": "Use tabs.\n"}, links: map[string]string{"CLAUDE.md": "AGENTS.md"}, work: "echo Mine. >>CLAUDE.md"},
			"linked skills": {target: files{"kit/other.md": ""}, links: map[string]string{".claude": "kit"}, work: "true"},
			"dangling link": {links: map[string]string{".claude": "/nowhere"}, work: "true"},
			"new rules":     {work: "echo Mine. >>CLAUDE.md; git add -A"},
			"history": {target: files{"CLAUDE.md": "Use tabs.\n"}, setup: "echo planted >a", work: `: >empty; echo Mine. >>CLAUDE.md; git add -A; git commit -qm one
				git tag -am tag v1; git checkout -qb side; echo b >a; git stash -q; echo c >a; git add a`},
			"own repository": {setup: "rm -rf .git; git init -qb main; git add -A; git commit -qm start", work: "echo b >a"},
		} {
			t.Run(name, func(t *testing.T) {
				target := padded(files{"a": "a\n"}, 40)
				for name, text := range c.target {
					target[name] = text
				}
				repo := target.Write(t)
				for name, to := range c.links {
					must(t, os.Symlink(to, filepath.Join(repo, name)))
				}
				task := suites.Task{Setup: []string{c.setup}}
				s := newTemplate(t, sb, build(t, sb, suites.Target{Repo: repo}), task, greet, rules)
				var seen []string
				for _, l := range []Layout{claude, claude.with(greet, rules)} {
					l.InPrompt = c.inPrompt
					w := workspace(t, s, task, l)
					run(t, w, fixedDates+c.setup)
					must(t, errors.Join(w.CommitSetup(task), w.MarkStart()))
					run(t, w, fixedDates+c.work)
					must(t, errors.Join(w.WithdrawGuidance(), w.WithdrawFromGit()))
					seen = append(seen, run(t, w, view))
				}
				if seen[0] != seen[1] || !strings.HasSuffix(seen[1], "\n0") || strings.Contains(seen[1], "error") {
					t.Errorf("plain:\n%s\n\nguided:\n%s", seen[0], seen[1])
				}
			})
		}
	})
}

func TestWithdrawalKeepsTheAgentsLines(t *testing.T) {
	sb := newUser(t, "none")
	rules := find(t, files{"AGENTS.md": "# Rules\nEat nougat.\nSleep.\nWalk.\n"}.Write(t)+"/AGENTS.md")
	s := newTemplate(t, sb, nil, suites.Task{}, rules)
	for work, want := range map[string]string{
		`sed s/Sleep/Rest/ CLAUDE.md >new; mv new CLAUDE.md`: "Rest.",
		`printf '# Rules\nMine.\n' >CLAUDE.md`:               "# Rules\nMine.",
	} {
		w := workspace(t, s, suites.Task{}, claude.with(rules))
		run(t, w, work)
		must(t, w.WithdrawGuidance())
		wantOutput(t, w, "cat CLAUDE.md", want)
	}
}

func TestCommitSetup(t *testing.T) {
	const plant = "echo 41 >a.py; rm gone; mkdir -p new deps; echo >new/file; echo >deps/big; git init -q inner; echo >inner/x; git status >/dev/null"
	eachWorkspace(t, func(t *testing.T, sb *sandbox.Sandbox) {
		target := build(t, sb, suites.Target{Repo: padded(files{"a.py": "the answer\n", "gone": "the answer too\n", ".gitignore": "deps/\n"}, 40).Write(t)})
		s := newTemplate(t, sb, target, suites.Task{})
		for _, c := range []struct{ prompt, setup, want string }{
			{"Fix the bug, and commit.", plant, "?? inner/\n1\n0"},
			{"Write the commit message.", "echo 41 >a.py", "M a.py\n1\n2"},
			{"Review my changes and fix them.", "echo 41 >a.py", "M a.py\n1\n2"},
			{"Go on.", "echo 41 >a.py; git add a.py", "M  a.py\n1\n2"},
			{"Go on.", "git checkout -qb side; echo 41 >a.py", "M a.py\n1\n2"},
			{"Go on.", "git commit -qam base >/dev/null; echo 41 >a.py", "M a.py\n1\n2"},
			{"Go on.", "echo 41 >a.py; git commit -qam bug", "2\n2"},
		} {
			task := suites.Task{Task: record.Task{Prompt: c.prompt}, Setup: []string{c.setup}}
			w := workspace(t, s, task, claude)
			run(t, w, fixedDates+c.setup)
			must(t, errors.Join(w.CommitSetup(task), w.MarkStart()))
			wantOutput(t, w, "git fsck --no-dangling 2>&1; git status --short; git ls-files deps; git rev-list --all --count; "+allObjects+" | grep -ac 'the answer'; true", c.want)
		}
	})
}

func TestWithdrawalFindsCopies(t *testing.T) {
	sb := newUser(t, "none")
	greet := find(t, files{"SKILL.md": greetSkill, "references/more.md": "nougat\n", "assets/form.md": "form\n", "scripts/total.sh": "echo 42\n"}.Write(t))
	w := workspace(t, newTemplate(t, sb, nil, suites.Task{}, greet), suites.Task{}, claude.with(greet))
	run(t, w, fixedDates+`s=.claude/skills/greet; cp $s/SKILL.md $s/references/more.md $s/assets/form.md .
		echo Mine. | cat - $s/SKILL.md >notes; echo "sh $s/scripts/total.sh" >job; git init -q; git add -A; git commit -qm work`)
	must(t, errors.Join(w.WithdrawGuidance(), w.WithdrawFromGit()))
	must(t, w.WithSkillScripts(w.SkillsCalled(), func() { wantOutput(t, w, "sh job; ls .claude/skills/greet", "42\nscripts") }))
	wantOutput(t, w, "ls -A; cat notes; "+allObjects+" | grep -ac 'marzipan\\|nougat'; true", ".git\nform.md\njob\nnotes\nMine.\n\n0")
}
