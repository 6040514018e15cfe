package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/secret"
)

// withoutSecrets returns the value of a flag as it may be stored.
func withoutSecrets(flag, value string) string {
	switch flag {
	case "env":
		return secret.WithoutValue(value)
	case "agent-cmd", "build", "guide-cmd":
		// A login that was only taken out would let a resume run another command.
		return secret.New(secret.InCommand(value)...).String(value)
	}
	return secret.New().String(secret.WithoutLogins(value))
}

// checkGivenAgain names the variables whose values were not stored. One of the
// same name in the shell does not stand in, since it may have another value.
func checkGivenAgain(dir string, settings []setting) error {
	var flags []string
	for _, s := range settings {
		if name, value, _ := strings.Cut(s.value, "="); s.name == "env" && strings.Contains(value, secret.Blank) {
			flags = append(flags, "--env "+name+"=VALUE")
		}
	}
	if len(flags) == 0 {
		return nil
	}
	return fmt.Errorf("%s does not keep the values of variables; give them again: %s", dir, strings.Join(flags, " "))
}

// grants reports whether the values of --env hold the variable that entry names.
func grants(values []string, entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.ContainsFunc(values, func(value string) bool { return value == name || strings.HasPrefix(value, name+"=") })
}
