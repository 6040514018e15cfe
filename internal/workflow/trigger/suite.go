package trigger

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/promptset"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

const compliance = "The agent followed the skill's instructions, as far as they bear on the task. " +
	"A step that it could not take, for lack of a file or a tool, does not count against it if it said so."

// suite makes a task of each prompt.
func (s *Study) suite() (*suites.Suite, error) {
	suite := &suites.Suite{Name: "skills-trigger"}
	for _, subject := range s.subjects {
		prompts := subject.prompts
		if prompts == nil {
			prompts = slices.Concat(
				slices.Repeat([]promptset.Prompt{{Text: "?", Should: true}}, s.cfg.Trigger.Count),
				slices.Repeat([]promptset.Prompt{{Text: "?"}}, s.cfg.Trigger.Count))
			suite.Warnings = append(suite.Warnings, fmt.Sprintf("%s has no prompts; a model will write %d to %s", subject.Name, len(prompts), subject.file))
		}
		if len(subject.unused) > 0 {
			suite.Warnings = append(suite.Warnings, fmt.Sprintf("only the prompts of %s run, and not those of %s; name another file with --prompts",
				subject.file, strings.Join(subject.unused, ", ")))
		}
		counts := map[bool]int{}
		for _, p := range prompts {
			counts[p.Should]++
			suite.Tasks = append(suite.Tasks, suites.Task{Task: s.task(subject.Name, p, counts[p.Should])})
		}
		if len(counts) == 1 {
			suite.Warnings = append(suite.Warnings, subject.file+" has prompts of one kind only; a verdict needs some that should fire the skill and some that should not")
		}
	}
	if len(s.subjects) > 1 {
		return suite, nil
	}
	return suite, s.subjects[0].describe(suite)
}

// describe names the suite after one skill, and ties it to the prompts' file.
func (s *subject) describe(suite *suites.Suite) (err error) {
	suite.Name = s.Name + "-trigger"
	if s.prompts == nil || s.Remote && filepath.IsAbs(s.file) {
		return nil
	}
	suite.Origin.Local = true
	if suite.Origin.Source, err = filepath.Abs(s.file); err != nil {
		return err
	}
	suite.Origin.Hash, err = suites.Hash(s.file)
	return err
}

func (s *Study) task(skill string, p promptset.Prompt, n int) record.Task {
	t := record.Task{Name: fmt.Sprintf("should-not-%d", n), Prompt: p.Text, Trigger: &record.Trigger{Skill: skill, Should: p.Should}}
	t.Checks = []record.Check{{Name: "leaves the skill alone", NotSkill: skill}}
	if p.Should {
		t.Name, t.Checks = fmt.Sprintf("should-%d", n), []record.Check{{Name: "opens the skill", Skill: skill}}
		if !s.cfg.Trigger.NoJudge {
			t.Checks = append(t.Checks, record.Check{Name: "follows the skill", Judge: compliance})
		}
	}
	if len(s.subjects) > 1 {
		t.Name = skill + "-" + t.Name
	}
	return t
}
