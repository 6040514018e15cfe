package skill

import (
	"path/filepath"
	"testing"

	"github.com/bench/bench/internal/testenv"
)

func TestPrivateFilesAreNeitherInstalledNorHashed(t *testing.T) {
	testenv.Need(t, "git")
	files{".config/git/ignore": "*.swp\n"}.WriteIn(t, testenv.NewUser(t))
	repo := files{
		".gitignore": "*.log\nnode_modules/\n", "a/.gitignore": "build/\n", "a/SKILL.md": skillText("a", "Source ports.env and prod.env."),
		"a/.env.example": "", "a/ports.env": "", "a/sample.log": "", "a/node_modules/x/index.js": "",
	}.Write(t)
	git(t, repo, "init", "-q")
	git(t, repo, "add", "-f", "a/sample.log", "a/ports.env")
	dir := filepath.Join(repo, "a")
	before := findOne(t, dir)
	files{
		".git/info/exclude": "mine.txt\n", "a/mine.txt": "", "a/x.swp": "", "a/debug.log": "", "a/build/key": "",
		"a/.env": "", "a/.env.local": "", "a/.envrc": "", "a/prod.env": "", "a/peek": "-> build/key",
	}.WriteIn(t, repo)
	after := findOne(t, dir)

	names, _ := installed(t, after)
	same(t, names, []string{".env.example", "SKILL.md", "node_modules/x/index.js", "ports.env", "sample.log"})
	same(t, after.Private, []string{".env", ".env.local", ".envrc", "build", "debug.log", "mine.txt", "prod.env", "x.swp"})
	same(t, after.Origin, before.Origin)
}

func TestASkillThatIsIgnoredWholeIsInstalledWhole(t *testing.T) {
	names, _ := installed(t, findOne(t, files{".gitignore": "*\n", "SKILL.md": skillText("a", "x"), "run.sh": "", ".env.local": ""}.Write(t)))
	same(t, names, []string{"SKILL.md", "run.sh"})
}

func TestOtherToolsAnswersAreWithheld(t *testing.T) {
	const suite = "tasks: [{instruction: Do it., graders: [{run: node graders/a.js tool.js}]}]"
	s := findOne(t, files{
		"SKILL.md": skillText("a", "x"), "tool.js": "", "assets/eval.yaml": suite, "eval/metrics.py": "", "config.yaml": "prompt: Hi",

		"eval.yaml": suite, "graders/a.js": "", "graders/key.txt": "",
		"promptfooconfig.yaml": "tests: file://rows.csv", "rows.csv": "", "promptfooconfig.ci.js": "",
		"evaluations/one.md": "", "a-workspace/iteration-1/out.md": "",
		"trigger_tests.yaml": "should_trigger_prompts: [{prompt: Hi}]",
		"cases/one.yaml":     "input: {prompt: Hi}\nexpect: {must_contain: [x]}",
	}.Write(t))
	names, _ := installed(t, s)
	same(t, names, []string{"SKILL.md", "assets/eval.yaml", "config.yaml", "eval/metrics.py", "tool.js"})
}
