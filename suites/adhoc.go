package suites

import (
	"strconv"
	"strings"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/record"
)

// FromPrompts makes a suite with one task for each prompt, and no checks.
func FromPrompts(name string, prompts []string) *Suite {
	suite := &Suite{Name: filetree.SafeName(name, "tasks")}
	digest := filetree.NewDigest()
	for i, prompt := range prompts {
		task := record.Task{Name: "task-" + strconv.Itoa(i+1), Prompt: strings.TrimSpace(prompt)}
		suite.Tasks = append(suite.Tasks, Task{Task: task})
		digest.AddText(task.Name, task.Prompt)
	}
	suite.Origin.Hash = digest.Sum()
	return suite
}
