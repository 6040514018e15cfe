package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/internal/setup"
)

// scrubber blanks every secret that a run could have seen. It is made anew for
// each run, since an agent can refresh its login.
func (p *Plan) scrubber() *secret.Scrubber {
	values := append(p.Setup.Secrets(), secret.InCommand(p.cfg.AgentCmd)...)
	for _, c := range p.cells {
		values = append(values, c.agent.Secrets()...)
	}
	if p.judge != nil {
		values = append(values, p.judge.Secrets()...)
	}
	return secret.New(slices.DeleteFunc(values, func(value string) bool { return strings.Contains(p.publicNames, value) })...)
}

// publicNames returns the names of the tasks, guidance and models, and the checks.
// A secret that appears in them, such as the password "postgres", is not blanked:
// the header stores them as they are, and a check that looks for that word in a
// transcript would fail every run.
func publicNames(s *setup.Setup, cells []*cell) string {
	var names strings.Builder
	for _, task := range s.Suite.Tasks {
		checks, _ := json.Marshal(task.Checks) // they always encode
		fmt.Fprintln(&names, task.Name, string(checks))
	}
	for _, skill := range s.UnderTest {
		fmt.Fprintln(&names, skill.Name)
	}
	for _, c := range cells {
		fmt.Fprintln(&names, c.Model)
	}
	return names.String()
}
