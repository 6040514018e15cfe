package skill

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
)

func TestImportsBecomePartOfTheRules(t *testing.T) {
	for _, c := range []struct{ rules, want, warning string }{
		{"@docs/a.md\n", "A\nB\nCLAUDE.md\n", ""}, // nested, relative, and back to the start
		{"Heed @docs/b.md always.\n", "Heed docs/b.md always.\n\nContents of docs/b.md:\n\nB\n", ""},
		{"**@docs/b.md#top**\n", "**docs/b.md#top**\n\nContents of docs/b.md:\n\nB\n", ""},
		{"@docs/b.md\n@./docs/b.md\n", "B\n./docs/b.md\n", ""},
		{"@my\\ notes.md\n", "Notes\n", ""},
		{"@app.py\n", "```\n@docs/b.md\n```\n", ""},
		{"`x @docs/b.md`\n```\n@docs/b.md\n```\n<!--\n@docs/b.md\n-->\n", "", ""},
		{"Ask @alice or me@docs/b.md about @types/node.\n", "", ""},
		{"@gone.md\n", "", "@gone.md is no file"},
		{"See @docs/b.md.\n", "See docs/b.md.\n\nContents of docs/b.md:\n\nB\n", ""},
		{"[@docs/b.md](x) <!-- @1.md -->\n", "[docs/b.md](x) <!-- @1.md -->\n\nContents of docs/b.md:\n\nB\n", ""},
		{"@~/.ssh/x\n", "~/.ssh/x\n", "outside the project"},
		{"@../private.md\n", "../private.md\n", "outside the project"},
		{"@link.md\n", "link.md\n", "outside the project"},
		{"@.env.local\n", ".env.local\n", "may hold secrets"},
		{"@1.md\n", "1\n2\n3\n4\n5.md\n", "@5.md in 4.md is more than 4 imports deep"},
	} {
		project := files{
			"private.md": "Private", "p/CLAUDE.md": c.rules, "p/docs/a.md": "A\n@b.md\n@../CLAUDE.md\n", "p/docs/b.md": "B\n",
			"p/my notes.md": "Notes", "p/app.py": "@docs/b.md\n", "p/link.md": "-> ../private.md", "p/.env.local": "A=1",
		}
		for n := 1; n <= 6; n++ {
			project[fmt.Sprintf("p/%d.md", n)] = fmt.Sprintf("%d\n@%d.md\n", n, n+1)
		}
		s := findOne(t, filepath.Join(project.Write(t), "p/CLAUDE.md"))
		if c.want == "" {
			c.want = c.rules
		}
		same(t, strings.ReplaceAll(s.Text, "../CLAUDE", "CLAUDE"), c.want)
		if got := strings.Join(s.Warnings, "\n"); !strings.Contains(got, c.warning) || c.warning == "" && got != "" {
			t.Errorf("%q warns of %q, want %q", c.rules, got, c.warning)
		}
	}
}

func TestImportsCountInTheHashAndThePlacebo(t *testing.T) {
	dir := files{"CLAUDE.md": "@style.md\n", "style.md": strings.Repeat("Use tabs. ", 50), "AGENTS.md": "Ask @alice.\n"}.Write(t)
	before := findOne(t, filepath.Join(dir, "CLAUDE.md"))
	same(t, len(Placebo(before).Text), 500)
	files{"style.md": "Use spaces."}.WriteIn(t, dir)
	if hash, err := Hash(before.File); err != nil || hash == before.Origin.Hash {
		t.Errorf("an edit to an import leaves the hash as it was (%v)", err)
	}
	same(t, findOne(t, filepath.Join(dir, "AGENTS.md")).Origin.Hash, fromText(record.Rules, "AGENTS.md", "Ask @alice.\n").Origin.Hash)
}

func TestTheProjectsOwnFilesAreShared(t *testing.T) {
	s := findOne(t, files{
		"AGENTS.md": "@README.md @package.json @docs/api.md @docs/style.md @CLAUDE.md\n",
		"README.md": "See docs/api.md and CLAUDE.md", "package.json": "{}", "docs/api.md": "API", "docs/style.md": "Tabs", "CLAUDE.md": "More",
	}.Write(t))
	shared := map[string]bool{}
	for _, file := range s.Imports {
		shared[file.Name] = file.Shared
	}
	same(t, shared, map[string]bool{"README.md": true, "package.json": true, "docs/api.md": true, "docs/style.md": false, "CLAUDE.md": false})
}

func TestCommittedRulesImportOnlyFromTheirCommit(t *testing.T) {
	testenv.Need(t, "git")
	testenv.NewUser(t)
	mine := files{"private.md": "Private"}.Write(t)
	git(t, mine, "init", "-q")
	t.Setenv("BENCH_CACHE", filepath.Join(mine, "cache"))
	rules := "@../style.md\n@" + filepath.ToSlash(filepath.Join(mine, "private.md")) + "\n"
	repo := files{"sub/CLAUDE.md": rules, "AGENTS.md": strings.Replace(rules, "../", "", 1), "style.md": "Old style"}.Write(t)
	git(t, repo, "init", "-q")
	git(t, repo, "add", ".")
	git(t, repo, "commit", "-qm", "Add rules")
	files{"style.md": "New style"}.WriteIn(t, repo)

	old, err := AtRevision(t.Context(), findOne(t, filepath.Join(repo, "sub/CLAUDE.md")), "HEAD")
	must(t, err)
	for _, s := range []*Skill{old, findOne(t, "file://"+filepath.ToSlash(repo))} {
		if !strings.HasPrefix(s.Text, "Old style\n") || strings.Contains(s.Text, "Private") || len(s.Warnings) != 1 {
			t.Errorf("%s has the text %q and the warnings %q", s.Name, s.Text, s.Warnings)
		}
	}
}
