package suites

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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

// A checkKind is one of the things that a check can ask.
type checkKind struct {
	key     string
	set     bool
	subject string // what it is about, to name the check by
}

func checkKinds(c record.Check) []checkKind {
	text := func(key, value string) checkKind { return checkKind{key, value != "", value} }
	ran, pattern, contains, value := orZero(c.Ran), orZero(c.Pattern), orZero(c.Contains), orZero(c.JSON)
	return []checkKind{
		{"ran", c.Ran != nil, ran.Program + " " + strings.Join(ran.Flags, " ")},
		text("output", c.Output), text("answer", c.Answer),
		text("tool", c.Tool), text("not_tool", c.NotTool), text("skill", c.Skill), text("not_skill", c.NotSkill),
		text("run", c.Run), text("exists", c.Exists),
		{"contains", c.Contains != nil, contains.File + " " + contains.Text + contains.Match},
		{"json", c.JSON != nil, value.File + " " + value.Path},
		text("judge", c.Judge),
		{"pattern", c.Pattern != nil, pattern.Command},
	}
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

func asksSomething(c record.Check) bool {
	return slices.ContainsFunc(checkKinds(c), func(k checkKind) bool { return k.set })
}

// Describe says what a check asks, in the words of a suite's file.
func Describe(c record.Check) string {
	for _, kind := range checkKinds(c) {
		if !kind.set {
			continue
		}
		var keys any
		switch kind.key {
		case "ran":
			keys = c.Ran
		case "contains":
			keys = c.Contains
		case "json":
			keys = c.JSON
		case "pattern":
			keys = c.Pattern
		}
		if keys != nil {
			var b strings.Builder
			encoder := json.NewEncoder(&b)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(keys) // these types always encode
			kind.subject = strings.TrimSpace(b.String())
		}
		if c.Not {
			kind.key = "not " + kind.key
		}
		return kind.key + ": " + kind.subject
	}
	return ""
}

// checkName describes a check that has no name.
func checkName(c record.Check) string {
	kinds := checkKinds(c)
	kind := kinds[slices.IndexFunc(kinds, func(k checkKind) bool { return k.set })]
	words := strings.Fields(kind.subject)
	if kind.key != "judge" {
		words = slices.Insert(words, 0, kind.key)
	}
	if c.Not {
		words = slices.Insert(words, 0, "not")
	}
	name := []rune(strings.Join(words, " "))
	if len(name) > 60 {
		return strings.TrimSpace(string(name[:57])) + "..."
	}
	return string(name)
}

// validateCheck refuses a check that could not be decided or could not fail,
// and cleans its paths.
func validateCheck(c *record.Check) error {
	var all, set []string
	for _, kind := range checkKinds(*c) {
		all = append(all, kind.key)
		if kind.set {
			set = append(set, kind.key)
		}
	}
	if len(set) == 0 {
		return fmt.Errorf("a check needs one of %s", strings.Join(all, ", "))
	} else if len(set) > 1 {
		return fmt.Errorf("a check asks one thing, and this has %s; make each a check of its own", strings.Join(set, " and "))
	}
	ran, pattern := orZero(c.Ran), orZero(c.Pattern)
	for _, expr := range []string{c.Output, c.Answer, ran.Args, ran.Output, pattern.Command, pattern.Output, orZero(c.Contains).Match} {
		if _, err := regexp.Compile(expr); err != nil {
			return fmt.Errorf("%w; the syntax is RE2, which has no look-around or back-references", err)
		}
	}
	switch {
	case c.Not && c.Answer == "" && c.Exists == "" && c.Contains == nil:
		return fmt.Errorf("not goes with answer, exists or contains, and this has %s", set[0])
	case c.Ran != nil:
		return validateRan(ran)
	case c.Pattern != nil && pattern == record.Pattern{}:
		return errors.New("a pattern needs a command or an output")
	case c.Contains != nil && (c.Contains.Text == "") == (c.Contains.Match == ""):
		return errors.New("contains needs either text or match")
	case c.Contains != nil:
		return cleanWorkPath(&c.Contains.File)
	case c.JSON != nil:
		return cleanWorkPath(&c.JSON.File)
	case strings.Contains(c.Exists, "*"):
		return fmt.Errorf("exists takes a path, not a pattern; write it as run: ls %s", c.Exists)
	case c.Exists != "":
		return cleanWorkPath(&c.Exists)
	}
	return nil
}

func validateRan(ran record.Ran) error {
	if ran.Program == "" || strings.ContainsAny(ran.Program, " \t") {
		return errors.New("ran needs a program, which is one word; a subcommand goes in args")
	}
	for _, flag := range ran.Flags {
		if !strings.HasPrefix(flag, "-") {
			return fmt.Errorf("%q is not a flag; write a value with its flag, as in \"-e|--extension rs\", or match it with args", flag)
		}
	}
	return nil
}

// cleanWorkPath makes *name a slash path relative to the workspace.
func cleanWorkPath(name *string) error {
	if *name == "" {
		return errors.New("the file's name is missing")
	}
	clean := path.Clean(filetree.Slash(*name))
	for _, prefix := range []string{record.Workspace + "/", "$WORK/"} {
		clean = strings.TrimPrefix(clean, prefix)
	}
	if !filepath.IsLocal(clean) {
		return fmt.Errorf("%s lies outside the workspace", *name)
	}
	*name = clean
	return nil
}
