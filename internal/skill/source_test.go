package skill

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/testenv"
)

func TestSources(t *testing.T) {
	base := files{"mine/tool/SKILL.md": "x", "odd#name/SKILL.md": "x"}.Write(t)
	const repo = "https://github.com/owner/repo.git"
	for text, want := range map[string]source{
		"mine/tool":            {path: filepath.Join(base, "mine/tool")},
		"mine#tool":            {path: filepath.Join(base, "mine"), name: "tool"},
		"odd#name":             {path: filepath.Join(base, "odd#name")},
		"owner/repo":           {repo: repo},
		"owner/repo@pdf":       {repo: repo, name: "pdf"},
		"owner/repo/dir/pdf":   {repo: repo, path: "dir/pdf"},
		"git@host:a/b.git#pdf": {repo: "git@host:a/b.git", name: "pdf"},

		"https://example.com/a/b/c.git":                                       {repo: "https://example.com/a/b/c.git"},
		"github.com/owner/repo/tree/v1/my%20skills/":                          {repo: repo, refPath: "v1/my skills"},
		"https://github.com/owner/repo/blob/main/pdf/SKILL.md#L3":             {repo: repo, refPath: "main/pdf/SKILL.md"},
		"https://raw.githubusercontent.com/owner/repo/refs/heads/x/AGENTS.md": {repo: repo, refPath: "x/AGENTS.md"},
	} {
		got, err := parseSource(base, text)
		if want.text = text; got != want || err != nil {
			t.Errorf("%s is %+v, %v; want %+v", text, got, err, want)
		}
	}
	for _, slip := range []string{"./SKILL.md", "mine/tol", "other/SKILL.md", "other/pdf/SKILL.md", "../a/b", "/a/b", "tool"} {
		if got, err := parseSource(base, slip); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s is %+v, %v; want it to be missing", slip, got, err)
		}
	}
}

func TestAFolderIsSearched(t *testing.T) {
	dir := files{
		".claude/skills/a/SKILL.md": skillText("a", "x"), ".agents/skills/a/SKILL.md": skillText("a", "x"),
		"skills/deep/b/SKILL.md": skillText("bee", "y"), "skills/deep/b/evals/files/c/SKILL.md": skillText("c", "z"),
		"node_modules/d/SKILL.md": skillText("d", "z"),
	}.Write(t)
	found, err := Find(t.Context(), dir)
	must(t, err)
	same(t, len(found), 2)
	same(t, findOne(t, dir+"#b").Name, "bee")
	same(t, findOne(t, dir+"#BEE").Name, "bee")
	same(t, findOne(t, dir+"#a").Name, "a")
	_, err = Find(t.Context(), dir+"#c")
	wantError(t, err, `no skill is named "c"; there are a, bee`)
	files{".agents/skills/a/more.md": "x"}.WriteIn(t, dir)
	_, err = Find(t.Context(), dir)
	wantError(t, err, "are different skills named a")
	_, err = Find(t.Context(), t.TempDir())
	wantError(t, err, "holds no SKILL.md")
}

// repository has an old and a new version of one skill, and another on a branch.
func repository(t *testing.T) (dir, url string) {
	testenv.Need(t, "git")
	t.Setenv("BENCH_CACHE", t.TempDir())
	dir = files{"README.md": "x"}.Write(t)
	git(t, dir, "init", "-b", "main")
	commit := func(body string) {
		if body != "" {
			files{"skills/pdf/SKILL.md": skillText("pdf", body)}.WriteIn(t, dir)
		}
		git(t, dir, "add", ".")
		git(t, dir, "commit", "-m", "edit")
	}
	commit("")
	commit("old")
	git(t, dir, "tag", "v1")
	git(t, dir, "switch", "-c", "try/this")
	commit("branch")
	git(t, dir, "switch", "main")
	commit("new")
	return dir, "file://" + filepath.ToSlash(dir)
}

func TestRemoteSkills(t *testing.T) {
	dir, url := repository(t)
	s := findOne(t, url+"#pdf")
	if !s.Remote || s.Origin.Local || !strings.HasPrefix(s.Origin.Source, url+"@") || !strings.HasSuffix(s.Origin.Source, ":skills/pdf") {
		t.Errorf("remote: %t, origin: %+v", s.Remote, s.Origin)
	}
	same(t, s.Origin.Hash, findOne(t, dir).Origin.Hash)

	for src, body := range map[source]string{
		{refPath: "try/this/skills/pdf"}: "branch\n", {refPath: "v1/skills/pdf/SKILL.md"}: "old\n", {path: "pdf"}: "new\n",
	} {
		src.repo, src.text = url, url
		found, err := readSource(t.Context(), src)
		must(t, err)
		same(t, found[0].skill.Body, body)
	}
	for src, want := range map[source]string{{refPath: "main/gone"}: "gone: file does not exist", {path: "../.."}: "lies outside"} {
		src.repo, src.text = url, url
		_, err := readSource(t.Context(), src)
		wantError(t, err, want)
	}
}

func TestAtRevision(t *testing.T) {
	dir, url := repository(t)
	for _, source := range []string{dir, url} {
		s := findOne(t, source)
		old, err := AtRevision(t.Context(), s, "v1")
		must(t, err)
		same(t, old.Name, "pdf")
		same(t, old.Body, "old\n")
		same(t, old.Origin.Local, false)
		same(t, old.Remote, s.Remote)
	}
	_, err := AtRevision(t.Context(), findOne(t, dir), "HEAD~2")
	wantError(t, err, "skills/pdf/SKILL.md: file does not exist")
}

func FuzzSource(f *testing.F) {
	f.Add("https://github.com/o/r/tree/main/a#b")
	f.Add("o/r@n")
	base := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := parseSource(base, text); err == nil && s.repo == "" && !disk.Listed(s.path) {
			t.Errorf("%q is %+v", text, s)
		}
	})
}
