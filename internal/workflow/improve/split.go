package improve

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/bench/bench/suites"
)

// split divides the tasks into training and held-out ones. Tasks that ask the same
// question go to the same side, because the reviser must not see a held-out question.
func (p *Plan) split() error {
	suite := *p.suite
	held := suite
	held.Tasks = slices.Clone(suite.Tasks)
	if err := held.Only(p.cfg.Improve.HoldOut); err != nil {
		return fmt.Errorf("--hold-out: %w", err)
	}
	questions := questionsOf(held.Tasks)
	if len(p.cfg.Improve.HoldOut) == 0 {
		random := rand.New(rand.NewPCG(max(p.cfg.Seed, 1), 0))
		random.Shuffle(len(questions), func(i, j int) { questions[i], questions[j] = questions[j], questions[i] })
		questions = questions[:len(questions)/2]
	}
	for _, task := range suite.Tasks {
		if slices.Contains(questions, question(task)) {
			p.HeldOut = append(p.HeldOut, task.Name)
		} else {
			p.Training = append(p.Training, task.Name)
		}
	}
	switch {
	case len(p.HeldOut) == 0:
		return fmt.Errorf("suite %s has one task, and improve needs two: one to learn from, and one to test what was learnt", suite.Name)
	case len(p.Training) == 0:
		return errors.New("--hold-out leaves no task to learn from; name fewer")
	}
	return nil
}

func questionsOf(tasks []suites.Task) []string {
	var questions []string
	for _, task := range tasks {
		questions = append(questions, question(task))
	}
	slices.Sort(questions)
	return slices.Compact(questions)
}

// question returns all that the agent is given, so the same prompt with other files is another question.
func question(task suites.Task) string {
	text, _ := json.Marshal(suites.Task{Files: task.Files, Setup: task.Setup, Env: task.Env}) // it holds only text
	return task.Prompt + "\x00" + string(text)
}
