package suites

import (
	"strings"
	"testing"

	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
)

func TestBuiltinSuitesAreFair(t *testing.T) {
	t.Setenv("BENCH_CACHE", t.TempDir())
	same(t, Builtin(), []string{"bat", "demo", "fd", "ripgrep"})
	for _, name := range Builtin() {
		suite, err := Load(name)
		must(t, err)
		found, err := skill.Find(t.Context(), suite.Skills[0])
		must(t, err)
		reviews, err := skill.Lint(t.Context(), suite.Skills...)
		must(t, err)
		same(t, reviews[0].Problems, []skill.Problem{})
		same(t, suite.Origin, record.Origin{Source: name, Hash: suite.Origin.Hash})
		if found[0].Origin.Local || len(suite.Tasks) < 4 {
			t.Errorf("%s has %d tasks, and a skill from %+v", name, len(suite.Tasks), found[0].Origin)
		}
		for _, task := range suite.Tasks {
			if task.Solution == "" || len(task.Checks) == 0 || strings.Contains(task.Prompt, found[0].Name) || strings.Contains(task.Prompt, " --") {
				t.Errorf("%s: task %s lacks a solution or checks, or gives away the skill or a flag", name, task.Name)
			}
		}
	}
}
