package skill

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bench/bench/internal/testenv"
)

// lintOf returns each problem of the skill "a" as "file:line severity rule: first word".
func lintOf(t *testing.T, tree files, tool *Tool) (problems []string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "a")
	tree.WriteIn(t, dir)
	reviews, err := Lint(t.Context(), dir)
	must(t, err)
	if tool != nil {
		reviews.CheckFlags(*tool)
	}
	for _, p := range reviews[0].Problems {
		line := fmt.Sprintf("%s:%d %s %s", p.File, p.Line, p.Severity, p.Rule)
		if p.Rule == "link" || p.Rule == "flag" {
			line += " " + strings.Fields(p.Message)[0]
		}
		problems = append(problems, strings.TrimPrefix(line, "SKILL.md:"))
	}
	return problems
}

func TestLintRules(t *testing.T) {
	front := func(lines string) string { return "---\n" + lines + "\n---\nText.\n" }
	for text, want := range map[string][]string{
		front("name: a\ndescription: >\n  Folded.\nversion: 1\nallowed-tools: [Read]"): nil,

		"Text.":               {"1 error front-matter"},
		"---\nname: a\nText.": {"1 error front-matter"},
		front("name: a\nstray words\ndescription: x"): {"1 error front-matter"},
		front("name: a"):                           {"1 error description"},
		front("name: a\ndescription: [x]"):         {"3 error description"},
		front("name: a\nDescription: x"):           {"1 error description", "3 warning key"},
		front("name: a\ndescription: Fix bug #12"): {"3 warning description"},
		front("name: a\ndescription: [DRAFT] x"):   {"3 warning front-matter"},
		front("name: a\nname: a\ndescription: x"):  {"3 warning front-matter"},
		front("name: My--Skill\ndescription: x"):   {"2 warning name"},
		front("name: b\ndescription: x"):           {"2 warning name"},
		skillText("a", ""):                         {"6 warning body"},
		skillText("a", strings.Repeat("x\n", 501)): {"5 warning body"},
		"": {"1 error unreadable"},

		front("name: a\ndescription: " + strings.Repeat("é", 1024)):      nil,
		front("name: a\ndescription: " + strings.Repeat("x", 1025)):      {"3 warning description"},
		front("name: a\ndescription: x\nallowed_tools: Read"):            {"4 warning key"},
		front("name: a\ndescription: x\ndisable-model-invocation: true"): {"4 warning manual"},
	} {
		if got := lintOf(t, files{"SKILL.md": text}, nil); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%.80q has %q, want %q", text, got, want)
		}
	}
}

func TestLintFindsLinksThatLeadNowhere(t *testing.T) {
	same(t, lintOf(t, files{
		"SKILL.md": skillText("a", `See [it](references/my%20guide.md#top), [all](references/), [web](https://example.com/x) and [up](#top).
Not [this](references/gone.md "title"), [that](../b/SKILL.md), [the key](evals/key.md) or [it](References/).
Run `+"`python scripts/gone.py`, not `[code](x.md)`.\n```\n[code](y.md)\n```\n[label]: other.md"),
		"references/my guide.md": "[back](../SKILL.md)\n[next](next.md)", "evals/key.md": "",
	}, nil), []string{
		"6 warning link references/gone.md", "6 warning link ../b/SKILL.md", "6 warning link evals/key.md", "6 warning link References/",
		"7 warning link scripts/gone.py", "11 warning link other.md", "references/my guide.md:2 warning link next.md",
	})
}

func TestLintFindsFlagsThatTheToolLacks(t *testing.T) {
	tool := &Tool{"tl", "Usage: tl [-qv]\n  -e, --ext <E>\n  -x, --exec CMD\n  --[no-]color\n  -depth int\n"}
	same(t, lintOf(t, files{"SKILL.md": skillText("a", strings.Join([]string{
		"Use `tl --ext=rs -ers --no-color --depth 2 | sort --reverse`, or `git log --oneline`.",
		"`--extension` is old, and well--known prose is no flag.",
		"```sh",
		"$ ./bin/tl -Z '--quoted' \\",
		"    --fast -x wc -l",
		"ls --all # tl",
		"```",
	}, "\n"))}, tool), []string{"6 warning flag --extension", "8 warning flag -Z", "9 warning flag --fast"})
}

func TestOfThePublicSkillsOnlySuperlintHasAnError(t *testing.T) {
	reviews, err := Lint(t.Context(), testenv.Shared(t, "public"))
	must(t, err)
	var failed []string
	for _, r := range reviews {
		if (Reviews{r}).Count(Error) > 0 {
			failed = append(failed, r.Name)
		}
	}
	same(t, len(reviews), 9)
	same(t, failed, []string{"superlint"})
}
