package services

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// reference matches ${NAME} and ${NAME:-default}. $CASE, $WORK and $PORT, which bench
// sets, need no braces.
var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{([A-Za-z_]\w*)(:-[^}]*)?\}|\$(CASE|WORK|PORT)\b`)
})

// expand fills in references from env. It never uses this process's environment, since
// a suite may read only the variables that the user grants. A reference that is not
// set stays as it is, and is reported in the error.
func expand(text string, env []string) (_ string, err error) {
	return reference().ReplaceAllStringFunc(text, func(whole string) string {
		parts := reference().FindStringSubmatch(whole)
		name := cmp.Or(parts[1], parts[3])
		value, set := lookup(env, name)
		switch {
		case value == "" && parts[2] != "":
			return strings.TrimPrefix(parts[2], ":-")
		case !set:
			err = fmt.Errorf("it needs the variable %s; set it and pass --env %s", name, name)
			return whole
		}
		return value
	}), err
}

func lookup(env []string, name string) (string, bool) {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// commandLine starts a program through the shell, which finds it on the
// sandbox's PATH. A command with no args may be a whole line, as in "npx -y x".
func commandLine(program string, args, env []string) []string {
	if len(args) == 0 {
		return []string{"/bin/sh", "-c", program}
	}
	line := []string{"/bin/sh", "-c", `exec "$@"`, "sh"}
	for _, word := range append([]string{program}, args...) {
		word, _ = expand(word, env) // what is not set may belong to an inline script
		line = append(line, word)
	}
	return line
}
