//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/scripted"
	"github.com/bench/bench/record"
)

func TestTriggerOnRealCLIs(t *testing.T) {
	eachCLI(t, func(t *testing.T, c realCLI) {
		server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
			if strings.Contains(r.Prompt, "SAY-HELLO") {
				// The model then falls silent, so the run ends only if bench ends it.
				return scripted.Steps(scripted.Do(scripted.Shell("ls")), scripted.Do(scripted.Skill("query-tuning")),
					scripted.Do(scripted.Skill("greet-guide")), scripted.Reply{Fault: &scripted.Fault{Hang: true}})(r)
			}
			return scripted.Steps(scripted.Do(scripted.Shell("find . -name SKILL.md; grep -rl greet .")))(r)
		})
		u := c.user(t, server)
		u.write("prompts.json", `[{"query": "SAY-HELLO", "should_trigger": true}, {"query": "Look around.", "should_trigger": false}]`)
		stdout, _ := u.bench(0, "trigger", "greet-guide", "--prompts", "prompts.json", "--agent", c.name, "--no-judge", "--out", "out", "--format", "json")

		if got := gjson.Get(stdout, "trigger.scores.0.[verdict,recall.rate,false_triggers.rate,left_out]|@ugly").Raw; got != `["pass",1,0,0]` {
			t.Errorf("verdict, recall, false triggers and left out are %s", got)
		}
		runs := u.stored(resultdir.RunsDir)
		wantStop(t, runs[0], record.Completed, "")
		if got := strings.Join(runs[0].SkillsOpened, " "); got != "query-tuning greet-guide" {
			t.Errorf("the skills opened are %q", got)
		}
		if !strings.Contains(u.runFile(runs[1], resultdir.TranscriptFile), "greet-guide/SKILL.md") {
			t.Error("the listing did not show the skill's path")
		}
		u.bench(0, "replay", "out", "--require", "triggers")
	})
}
