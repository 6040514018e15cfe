package skill

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/yamlfile"
)

// The limits of the Agent Skills specification, and its advice on the body.
const (
	maxName          = 64
	maxDescription   = 1024
	maxCompatibility = 500
	maxBodyLines     = 500
)

var validName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\p{Ll}\p{Lo}\pN]+(-[\p{Ll}\p{Lo}\pN]+)*$`) })

func (s *Skill) lintName() []Problem {
	name, line := s.front.text("name"), s.front.Get("name").Place().Line
	switch {
	case name == "":
	case !validName().MatchString(name):
		return []Problem{warning(line, "name", "the name %q may have only lower-case letters, digits and single hyphens between them", clip.Start(name, maxName))}
	case s.Name != folderName(s.Dir) && s.Dir != s.checkout.Dir:
		return []Problem{warning(line, "name", "the name %q differs from the folder's, %q; agents disagree on which counts", s.Name, folderName(s.Dir))}
	}
	return nil
}

// knownKeys are those of the specification, and two that decide who may open a skill.
var knownKeys = []string{
	"name", "description", "license", "compatibility", "metadata", "allowed-tools", "disable-model-invocation", "user-invocable",
}

func (s *Skill) lintKeys() []Problem {
	var problems []Problem
	limits := map[string]int{"name": maxName, "description": maxDescription, "compatibility": maxCompatibility}
	absent := slices.DeleteFunc(slices.Clone(knownKeys), func(key string) bool { return s.front.Get(key).Exists() })
	for _, entry := range s.front.Entries() {
		line, length := entry.Place.Line, utf8.RuneCountInString(strings.TrimSpace(entry.Value.Text()))
		if limit, ok := limits[entry.Key]; ok && length > limit {
			problems = append(problems, warning(line, entry.Key, "the %s has %d characters, and the limit is %d", entry.Key, length, limit))
		}
		// Unknown keys are common and harmless, so only a near miss of a known key is reported.
		if near := yamlfile.Nearest(entry.Key, absent); near != "" {
			problems = append(problems, warning(line, "key", "agents ignore the key %q; did you mean %q?", clip.Start(entry.Key, maxName), near))
		}
		switch {
		case entry.Key == "description" && entry.Value.Commented():
			problems = append(problems, warning(line, "description", `YAML ends the description at " #"; put it in quotes if the rest belongs to it`))
		case entry.Key == "metadata" && !entry.Value.IsMap() && !entry.Value.IsNull():
			problems = append(problems, warning(line, "metadata", "metadata should be keys with values"))
		case entry.Key == "disable-model-invocation" && s.Manual:
			problems = append(problems, warning(line, "manual", "agents never open this skill by themselves; to measure it, run with --inject prompt"))
		}
	}
	return problems
}

func (s *Skill) lintBody() []Problem {
	var problems []Problem
	if name := filepath.Base(s.File); name != FileName {
		problems = append(problems, warning(1, "file-name", "most agents look for %s in just those letters; rename %s", FileName, name))
	}
	start := 1 + strings.Count(s.Text[:len(s.Text)-len(s.Body)], "\n")
	if strings.TrimSpace(s.Body) == "" {
		problems = append(problems, warning(start, "body", "there are no instructions after the front matter"))
	}
	if lines := strings.Count(strings.TrimSpace(s.Body), "\n") + 1; lines > maxBodyLines {
		problems = append(problems, warning(start, "body", "the body has %d lines; keep it under %d by moving detail to files that it links to", lines, maxBodyLines))
	}
	return problems
}
