package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/suites"
)

// grantEnv reads the variables that the user passes on. A suite can ask for
// more, but never takes one.
func (p *Plan) grantEnv(context.Context) error {
	granted := map[string]bool{}
	for _, entry := range p.cfg.Env {
		name, value, given := strings.Cut(entry, "=")
		if !given {
			value, given = os.LookupEnv(name)
		}
		if !given || name == "" {
			return fmt.Errorf("--env %s: no such variable is set; set it, or write --env NAME=value", name)
		}
		granted[name] = true
		p.env = append(p.env, name+"="+value)
	}
	for _, task := range p.suite.Tasks {
		for _, name := range task.NeedEnv {
			if !granted[name] {
				p.warnf("the suite asks for the variable %s and does not get it; grant it with --env %s", name, name)
			}
		}
	}
	return nil
}

// taskEnv is the environment of everything that runs for a task. The user's
// values come last, and so win.
func (p *Plan) taskEnv(task suites.Task) []string {
	var env []string
	for _, name := range slices.Sorted(maps.Keys(task.Env)) {
		env = append(env, name+"="+task.Env[name])
	}
	return append(env, p.env...)
}

// scrubber blanks every secret that a run could have seen. It is made anew for
// each run, since an agent can refresh its login.
func (p *Plan) scrubber() *secret.Scrubber {
	values := slices.Clone(p.sandbox.Secrets())
	public := p.givenText()
	for _, entry := range p.env {
		name, value, _ := strings.Cut(entry, "=")
		values = append(values, secret.Granted(name, value, public)...)
	}
	commands := []string{p.cfg.Agents.Command, p.cfg.Guidance.Command}
	if p.target != nil {
		commands = append(commands, p.target.Build)
	}
	values = append(values, secret.InCommand(strings.Join(commands, "\n"))...)
	for _, c := range p.cells {
		values = append(values, c.agent.Secrets()...)
	}
	if p.judge != nil {
		values = append(values, p.judge.Secrets()...)
	}
	return secret.New(slices.DeleteFunc(values, func(value string) bool { return strings.Contains(p.unblanked, value) })...)
}

// givenText is what agents are told. A variable's value that is part of it is
// taken for a setting, unless its name or form says otherwise.
func (p *Plan) givenText() string {
	if len(p.env) == 0 {
		return ""
	}
	var text strings.Builder
	for _, task := range p.suite.Tasks {
		fmt.Fprintln(&text, task.Prompt)
	}
	for _, skill := range p.underTest {
		fmt.Fprintln(&text, skill.Text)
	}
	return text.String()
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
	for _, skill := range p.underTest {
		fmt.Fprintln(&names, skill.Name)
	}
	for _, c := range p.cells {
		fmt.Fprintln(&names, c.Model)
	}
	return names.String()
}
