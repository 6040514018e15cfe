package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/secret"
)

// scrubber blanks every secret that a run could have seen. It is made anew for
// each run, since an agent can refresh its login.
func (p *Plan) scrubber() *secret.Scrubber {
	values := append(p.setup.Secrets(), secret.InCommand(p.cfg.Agents.Command)...)
	for _, c := range p.cells {
		values = append(values, c.agent.Secrets()...)
	}
	if p.judge != nil {
		values = append(values, p.judge.Secrets()...)
	}
	return secret.New(slices.DeleteFunc(values, func(value string) bool { return strings.Contains(p.unblanked, value) })...)
}

// names is the text that the header stores as it is, and by which runs are
// graded and audited. A password such as "postgres" that is part of it cannot be
// kept secret, and blanking it in the transcripts would fail every run.
func (p *Plan) names() string {
	var names strings.Builder
	for _, task := range p.suite.Tasks {
		checks, _ := json.Marshal(task.Checks) // they always encode
		fmt.Fprintln(&names, task.Name, string(checks))
	}
	for _, skill := range p.setup.UnderTest {
		fmt.Fprintln(&names, skill.Name)
	}
	for _, c := range p.cells {
		fmt.Fprintln(&names, c.Model)
	}
	return names.String()
}
