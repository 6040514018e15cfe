package skill

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

var greet = files{
	"SKILL.md":            skillText("greet", "Run scripts/hi.sh, and see assets/example.json."),
	"scripts/hi.sh":       "#!/bin/sh\necho hi\n",
	"references/words.md": "hello\n",
	"assets/example.json": `[{"query": "shown as an example", "should_trigger": true}]`,
	"assets/logo.bin":     "\x00\r\n",
	"config.yaml":         "tasks: [lint, test]\nprompt: ask\n",
}

// answerFiles are what an author may keep in a skill's folder to test it.
var answerFiles = files{
	"evals/evals.json": "[]",
	"results/a.txt":    "", "out/run-1/experiment.json": "{\n  \"seal\": \"", "out/run-1/.gitattributes": "", "out/run-1/runs/a/run.json": "",
	"suite.yaml": `tasks:
  - {prompt: See references., files: inputs, solution: sh $CASE/scripts/hi.sh, checks: [{run: 'sh "${CASE}"/scripts/grade.sh'}]}
  - more/b.yml`,
	"scripts/grade.sh": "", "inputs/a.txt": "", "more/b.yml": "prompt: b",
	"tests/ab/suite.yml": "models: [m]\ncases: [{task: t, graders: []}]", "tests/ab/checks/key.txt": "",
	"references/triggers.json": `[{"text": "hi", "type": "positive"}]`,
	".git/config":              "", ".env": "KEY=1", "scripts/__pycache__/a.pyc": "", ".DS_Store": "",
}

func TestAnswersAreNeitherInstalledNorHashed(t *testing.T) {
	dir := greet.Write(t)
	before := findOne(t, dir)
	answerFiles.WriteIn(t, dir)
	link(t, "../evals/evals.json", dir, "references/peek.json")
	link(t, "evals", dir, "peek")
	after := findOne(t, dir)

	names, to := installed(t, after)
	same(t, names, []string{"SKILL.md", "assets/example.json", "assets/logo.bin", "config.yaml", "references/words.md", "scripts/hi.sh"})
	same(t, after.Origin, before.Origin)
	same(t, after.Withheld, []string{"evals", "inputs", "more", "out/run-1", "references/triggers.json", "results", "scripts/grade.sh", "suite.yaml", "tests"})
	if info, err := os.Stat(filepath.Join(to, "scripts/hi.sh")); runtime.GOOS != "windows" && (err != nil || info.Mode()&0o100 == 0) {
		t.Errorf("the script lost its run bit: %v", err)
	}
}

func TestHashFollowsWhatTheAgentSees(t *testing.T) {
	want := findOne(t, greet.Write(t)).Origin.Hash
	changes := func(edit func(dir string)) bool {
		dir := greet.Write(t)
		edit(dir)
		hash, err := Hash(dir)
		must(t, err)
		return hash != want
	}
	for name, text := range map[string]string{
		"SKILL.md": greet["SKILL.md"] + "More.\n", "references/words.md": "hullo\n", "new.txt": "", "assets/logo.bin": "\x00\n",
	} {
		if !changes(func(dir string) { files{name: text}.WriteIn(t, dir) }) {
			t.Errorf("an edit to %s leaves the hash as it was", name)
		}
	}
	if !changes(func(dir string) { must(t, os.Rename(filepath.Join(dir, "references"), filepath.Join(dir, "refs"))) }) {
		t.Error("a rename leaves the hash as it was")
	}
	if runtime.GOOS != "windows" && !changes(func(dir string) { must(t, os.Chmod(filepath.Join(dir, "scripts/hi.sh"), 0o644)) }) {
		t.Error("the loss of a run bit leaves the hash as it was")
	}
	if changes(func(dir string) {
		for _, name := range []string{"SKILL.md", "scripts/hi.sh", "references/words.md"} {
			files{name: strings.ReplaceAll(greet[name], "\n", "\r\n")}.WriteIn(t, dir)
		}
	}) {
		t.Error("a checkout with CRLF has another hash")
	}
}

func TestAnAdoptedBundleIsTheSkillLessItsOwnFiles(t *testing.T) {
	names, _ := installed(t, findOne(t, files{
		"SKILL.md": skillText("a", "x"), "notes.md": "", ".skillmaker-adopt.json": "{}", "design.md": "", "research/a": "", "runs/1/response.md": "",
	}.Write(t)))
	same(t, names, []string{"SKILL.md", "notes.md"})
}

func TestLinksBecomeCopiesAndNeverLeadOut(t *testing.T) {
	dir := files{"a/SKILL.md": skillText("a", "x"), "a/docs/one.md": "1", "secret.md": "key", "b/notes": ""}.Write(t)
	link(t, "docs", dir, "a/alias")
	link(t, "..", dir, "a/docs/up")
	link(t, "gone", dir, "a/broken")
	names, _ := installed(t, findOne(t, filepath.Join(dir, "a")))
	same(t, names, []string{"SKILL.md", "alias/one.md", "docs/one.md"})

	link(t, "../secret.md", dir, "a/leak.md")
	link(t, "../secret.md", dir, "b/SKILL.md")
	for _, name := range []string{"a", "b"} {
		_, err := Find(t.Context(), filepath.Join(dir, name))
		wantError(t, err, "is a link that leads outside")
	}
}

func BenchmarkHash(b *testing.B) {
	dir := greet.Write(b)
	for b.Loop() {
		_, err := Hash(dir)
		must(b, err)
	}
}
