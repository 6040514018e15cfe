package suites

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/record"
)

// validateTask applies the rules that hold in every format.
func validateTask(t Task) error {
	for _, name := range slices.Concat(t.NeedEnv, slices.Sorted(maps.Keys(t.Env))) {
		if name == "" || strings.ContainsAny(name, "= $\t\n\x00") {
			return fmt.Errorf("%q is not a variable's name", name)
		}
	}
	for _, server := range t.MCP {
		if err := server.validate(); err != nil {
			return fmt.Errorf("MCP server %s %w", server.Name, err)
		}
	}
	for _, service := range t.Services {
		if service.Command == "" || filetree.SafeName(service.Name) != service.Name {
			return fmt.Errorf("service %s needs a command, and a name of letters, digits and hyphens", service.Name)
		}
	}
	return nil
}

func (s MCPServer) validate() error {
	switch {
	case s.Name == "" || filetree.SafeName(s.Name) != s.Name:
		return errors.New("needs a name of letters, digits and hyphens")
	case (s.URL == "") == (s.Command == ""):
		return errors.New("needs either a url or a command")
	case s.URL != "" && !strings.HasPrefix(s.URL, "http://") && !strings.HasPrefix(s.URL, "https://") && !strings.HasPrefix(s.URL, "${"):
		return errors.New("needs a url that starts with http:// or https://")
	case len(s.Allow) > 0 && len(s.Block) > 0:
		return errors.New("may list the tools to allow or those to block, not both")
	}
	return nil
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// The loaders call their variables check, which hides the package of that name.

func asksSomething(c record.Check) bool   { return check.AsksSomething(c) }
func checkName(c record.Check) string     { return check.DefaultName(c) }
func validateCheck(c *record.Check) error { return check.Validate(c) }
func cleanWorkPath(name *string) error    { return check.CleanWorkPath(name) }
