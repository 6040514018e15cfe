package setup

import (
	"fmt"
	"strings"

	"github.com/bench/bench/internal/secret"
)

// Secrets returns the secret values that setting up makes known to a run: those
// of the sandbox, of the granted variables, and in the commands that build the
// targets and generate guidance.
func (s *Setup) Secrets() []string {
	var values []string
	commands := []string{s.options.GuideCmd}
	for _, env := range s.built {
		values = append(values, env.sandbox.Secrets()...)
		if env.target != nil {
			commands = append(commands, env.target.Build)
		}
	}
	public := s.publicText()
	for _, entry := range s.Granted {
		name, value, _ := strings.Cut(entry, "=")
		values = append(values, secret.Granted(name, value, public)...)
	}
	return append(values, secret.InCommand(strings.Join(commands, "\n"))...)
}

// publicText returns the prompts and the guidance. A granted value that appears
// in them is taken for a plain setting, unless its name or form marks it as secret.
func (s *Setup) publicText() string {
	if len(s.Granted) == 0 {
		return ""
	}
	var text strings.Builder
	for _, task := range s.Suite.Tasks {
		fmt.Fprintln(&text, task.Prompt)
	}
	for _, g := range s.UnderTest {
		fmt.Fprintln(&text, g.Text)
	}
	return text.String()
}
