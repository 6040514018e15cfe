package improve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/ask"
	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/record"
)

const reviserRole = `You are the reviser of guidance for coding agents. You get the guidance, if there is any, and what went wrong when an agent worked on some tasks with it: checks that failed, help that it had to look up, and commands that failed.

Write the version that would have spared the agent that trouble. It will be tested on other tasks of the same kind, which you cannot see, and kept only if it helps there. So teach what carries over: the right commands and flags, conventions, and traps. An answer to one of these tasks, or its file names, will not help. Every line costs the agent tokens: keep what works, cut what misleads, and state only what the material shows to be true.

Answer with one JSON object:

{"summary": "what you changed and why, in one sentence", "text": "the whole new file"}`

const skillForm = `The file is a SKILL.md. It opens with YAML front matter that has "name: %s" and a description. The description is all that an agent sees before it decides to open the skill, so it says what the skill does and when to use it. Other files of the skill stay as they are.`

// Bounds on what the reviser is told, which every revision pays for.
const (
	briefTasks    = 30
	briefBadCalls = 10 // of one task
	briefHelp     = 20_000
	briefText     = 2000 // of a prompt, or a check's evidence
)

// brief is the reviser's prompt: the best version so far, and what went wrong with it in training.
func (s *search) brief(help string) string {
	var q ask.Prompt
	best := s.best()
	if s.kind() == record.Skill {
		q.Say(fmt.Sprintf(skillForm, s.Skill))
	}
	if best.skill == nil {
		q.Say("There is no guidance yet. Write the first draft.")
	} else {
		q.Quote("the guidance", best.skill.Text)
	}
	if help != "" {
		q.Quote("the help of the tool that the tasks are about", clip.Ends(help, briefHelp))
	}
	told := 0
	for _, task := range best.recording.Experiment.Tasks {
		if trouble := best.whatWentWrong(task.Name); trouble != "" && told < briefTasks {
			told++
			q.Quote("a task", clip.Ends(task.Prompt, briefText))
			q.Quote("what went wrong on it", trouble)
		}
	}
	for _, t := range s.trials[1:] {
		if t != best && t.Revision > best.Revision {
			q.Quote("a change that was tried, and did not help", t.Summary)
		}
	}
	return q.String()
}

func (t *Trial) whatWentWrong(task string) string {
	var lines []string
	for _, f := range t.Failures {
		if f.Task == task {
			lines = append(lines, fmt.Sprintf("The check %q failed in %d of %d runs: %s", f.Check, f.Failed, f.Runs, clip.Ends(f.Evidence, briefText)))
		}
	}
	own := slices.DeleteFunc(slices.Clone(t.badCalls), func(c badCall) bool { return c.task != task })
	for _, c := range own[:min(len(own), briefBadCalls)] {
		if c.help {
			lines = append(lines, fmt.Sprintf("Help looked up (%dx): %s", c.times, c.call))
		} else {
			lines = append(lines, fmt.Sprintf("Call that failed (%dx): %s\n%s", c.times, c.call, c.output))
		}
	}
	if len(lines) > 0 && slices.ContainsFunc(t.recording.Runs, func(run *record.Run) bool {
		return run.Task == task && run.SkillUsed != nil && !*run.SkillUsed
	}) {
		lines = append(lines, "The agent did not always open the skill.")
	}
	return strings.Join(lines, "\n\n")
}
