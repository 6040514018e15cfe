package skill

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/bench/bench/record"
)

func TestASkillThatAgentsMayDropIsReadWithAWarning(t *testing.T) {
	const clean = "---\nname: greet\ndescription: 'Use when: greeting'\n---\n\nSay hello.\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	must(t, err)
	for text, warning := range map[string]string{
		"\ufeff" + clean:                           "byte order mark",
		utf16:                                      "byte order mark",
		strings.ReplaceAll(clean, "\n", "\r\n"):    "CRLF",
		strings.ReplaceAll(clean, "'", ""):         "colon",
		strings.ReplaceAll(clean, "\n", "\r"):      "CR line ends",
		strings.Replace(clean, ": ", ":\u00a0", 1): "no-break space",
		"\n" + clean:                               "does not start the file",
		strings.Replace(clean, "name:", "x:", 1):   "no name",

		strings.Replace(clean, "'Use when: greeting'", "Use when:\n  greeting", 1): "colon",
	} {
		s := findOne(t, files{"greet/SKILL.md": text}.Write(t))
		same(t, s.Name, "greet")
		same(t, s.Description, "Use when: greeting")
		same(t, s.Body, "Say hello.\n")
		if len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], warning) || !strings.Contains(s.Warnings[0], "drop") {
			t.Errorf("%q has the warnings %q, want one with %q", text, s.Warnings, warning)
		}
	}
	same(t, findOne(t, files{"greet/SKILL.md": clean}.Write(t)).Warnings, []string{})
}

func TestWhatIsMissingComesFromTheFolderAndTheText(t *testing.T) {
	s := findOne(t, files{"my skill/skill.md": "# Title\n\nFirst\nparagraph.\n\nSecond.\n"}.Write(t))
	same(t, s.Name, "my-skill")
	same(t, s.Description, "First paragraph.")
	names, _ := installed(t, s)
	same(t, names, []string{"SKILL.md"})
	same(t, findOne(t, files{"a/SKILL.md": skillText("../../up", "x")}.Write(t)).Name, "up")
}

func TestAnyOtherMarkdownIsRules(t *testing.T) {
	dir := files{"AGENTS.md": "Be brief.\r\n", "main.go": "package main"}.Write(t)
	for _, source := range []string{dir, filepath.Join(dir, "AGENTS.md")} {
		g := findOne(t, source).Guidance()
		hash, err := Hash(g.Source)
		must(t, err)
		same(t, g, record.Guidance{Kind: record.Rules, Name: "AGENTS.md", Text: "Be brief.\n",
			Origin: record.Origin{Source: filepath.Join(dir, "AGENTS.md"), Local: true, Hash: hash}})
	}
	_, err := Find(t.Context(), filepath.Join(dir, "main.go"))
	wantError(t, err, "is not guidance")
}

func TestUnreadableSkills(t *testing.T) {
	for text, want := range map[string]string{"\n\n": "is empty", "caf\xe9": "save it as UTF-8", strings.Repeat("x", 17<<20): "limit of 16 MiB"} {
		_, err := Find(t.Context(), files{"SKILL.md": text}.Write(t))
		wantError(t, err, want)
	}
}

func TestGeneratedSkillsGetFrontMatter(t *testing.T) {
	s, err := FromText(record.Skill, "my tool", "# Tool\r\n\r\nUsage: tool \"FILE\"\r\n")
	must(t, err)
	again := findOne(t, files{"my-tool/SKILL.md": s.Text}.Write(t))
	same(t, again.Name, "my-tool")
	same(t, again.Description, `Usage: tool "FILE"`)
	same(t, again.Origin.Hash, s.Origin.Hash)
	same(t, again.Warnings, []string{})
}

func TestPlaceboHasTheLengthAndNoneOfTheContent(t *testing.T) {
	for _, kind := range []record.GuidanceKind{record.Skill, record.Rules} {
		s, err := FromText(kind, "greet", strings.Repeat("Greet with bonjour. ", 200))
		must(t, err)
		placebo := Placebo(s)
		same(t, placebo.Kind, kind)
		same(t, len(placebo.Text), len(s.Text))
		same(t, placebo.Warnings, []string{})
		for _, word := range []string{"greet", "bonjour", "placebo"} {
			if strings.Contains(strings.ToLower(placebo.Name+placebo.Text), word) {
				t.Errorf("the placebo holds %q", word)
			}
		}
	}
}

func FuzzSkill(f *testing.F) {
	f.Add("---\nname: a\ndescription: b: c\n  d\nrequires: [e]\n---\n[x](y.md) `tool --z scripts/a.sh`\n```\ntool -q \\\n```\n")
	f.Add("# No front matter\n\ntext")
	flags := newFlagChecker(Tool{"tool", "--help"})
	f.Fuzz(func(t *testing.T, text string) {
		s, err := FromText(record.Skill, "fuzz", text)
		if err != nil {
			return
		}
		if !filepath.IsLocal(s.Name) || filepath.Base(s.Name) != s.Name || !strings.HasSuffix(s.Text, s.Body) {
			t.Errorf("the name is %q and the body %q", s.Name, s.Body)
		}
		for _, p := range append(review(readResult{skill: s}).Problems, flags.check(page{text: s.Text})...) {
			if p.Line < 1 {
				t.Errorf("%+v has no line", p)
			}
		}
		if mentions := newNameIndex(map[string][]*Skill{s.Name: {s}}).mentionsBy([]*Skill{s}); len(mentions) > 0 {
			t.Errorf("a skill alone mentions %v", mentions)
		}
	})
}
