package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/record"
)

// Typed is the Spec of one call of bench, with the flags that the call set. The
// Spec alone cannot tell --placebo=false from no such flag.
type Typed struct {
	record.Spec
	Flags []string
}

// Has reports whether the call set a flag.
func (t Typed) Has(flag string) bool { return slices.Contains(t.Flags, flag) }

// Inherited returns the settings of stored that t does not override. Variables
// are overridden one by one, so that giving one again drops no other.
func (t Typed) Inherited(stored record.Spec) record.Spec {
	env := slices.DeleteFunc(slices.Clone(stored.Env), func(entry string) bool { return grants(t.Spec, variableName(entry)) })
	for _, f := range settings(&stored) {
		if t.Has(f.flag) {
			f.value.SetZero()
		}
	}
	stored.Env = env
	return stored
}

// Over adds the typed settings to those that Inherited returned.
func (t Typed) Over(inherited record.Spec) record.Spec {
	env := slices.Concat(inherited.Env, t.Env)
	typed := settings(&t.Spec)
	for i, f := range settings(&inherited) {
		if t.Has(f.flag) {
			f.value.Set(typed[i].value)
		}
	}
	inherited.Env = env
	return inherited
}

// grants reports whether s passes the named variable to the agent.
func grants(s record.Spec, name string) bool {
	return slices.ContainsFunc(s.Env, func(entry string) bool { return variableName(entry) == name })
}

func variableName(entry string) string {
	name, _, _ := strings.Cut(entry, "=")
	return name
}

// CheckComplete returns an error that names the flags to give again if s, as
// stored in the results folder dir, lacks a secret or names a file that is gone.
func CheckComplete(s record.Spec, dir string) error {
	var variables []string
	for _, entry := range s.Env {
		// A variable of the same name in the shell may have another value, so it is not used.
		if strings.Contains(entry, secret.Blank) {
			variables = append(variables, "--env "+variableName(entry)+"=VALUE")
		}
	}
	if len(variables) > 0 {
		return fmt.Errorf("%s does not keep the values of variables; give them again: %s", dir, strings.Join(variables, " "))
	}
	here := Relocate(s, dir, ".")
	for _, f := range settings(&here) {
		name := "--" + f.flag
		if f.flag == Source {
			name = "SOURCE"
		}
		for _, text := range f.texts() {
			if strings.Contains(text, secret.Blank) {
				return fmt.Errorf("%s held a secret, which %s does not keep; give that flag again", name, dir)
			}
			if f.holds == holdsPath && isPath(text) && !exists(".", text) {
				return fmt.Errorf("cannot resume %s: its %s, %s, does not exist; if that or the results have moved, give %[2]s again", dir, name, text)
			}
		}
	}
	return nil
}

// Risks returns the settings of s that run a command, switch off the sandbox or
// read the user's variables, written as flags.
func Risks(s record.Spec) []string {
	var risks []string
	if s.AgentCmd != "" {
		risks = append(risks, fmt.Sprintf("--agent-cmd %q", s.AgentCmd))
	}
	for _, entry := range s.Env {
		risks = append(risks, fmt.Sprintf("--env %q", entry))
	}
	if s.Sandbox == "none" {
		risks = append(risks, `--sandbox "none"`)
	}
	return risks
}
