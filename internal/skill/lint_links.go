package skill

import (
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/disk"
)

// A linkChecker finds links that lead nowhere once the skill is installed. It
// goes by the list of installed files, so letter case counts on every system.
type linkChecker struct {
	skill     *Skill
	installed map[string]bool // files and folders
}

func newLinkChecker(s *Skill) linkChecker {
	c := linkChecker{s, map[string]bool{".": true, filepath.Base(s.File): true}}
	for _, f := range s.files {
		for name := f.Name; !c.installed[name]; name = path.Dir(name) {
			c.installed[name] = true
		}
	}
	return c
}

var (
	// markdownLink matches [text](target) and [label]: target, but not a footnote.
	markdownLink = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\]\((?:<([^<>]+)>|([^\s()]+))(?:\s+"[^"]*")?\)|^\[[^\]^]+\]:\s+(\S+\.\w+)$`)
	})
	// bundled matches a file in one of a skill's standard folders.
	bundled = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[\s"'])(?:\./)?((?:scripts|references|assets)/[\pL\pN_./-]+\.\w+)(?:$|[\s"'])`)
	})
)

func (c linkChecker) check(p page) []Problem {
	var problems []Problem
	seen := map[string]bool{}
	add := func(line int, target, name string) {
		if fault := c.fault(name); fault != "" && !seen[name] {
			seen[name] = true
			problems = append(problems, warning(line, "link", "%s %s", target, fault))
		}
	}
	for s := range p.spans() {
		if s.kind == prose {
			for _, m := range markdownLink().FindAllStringSubmatch(s.text, -1) {
				if target := localTarget(m[1] + m[2] + m[3]); target != "" {
					add(s.line, target, path.Join(path.Dir(p.name), target))
				}
			}
		} else if c.skill.Properties().OwnFolder {
			for _, m := range bundled().FindAllStringSubmatch(s.text, -1) {
				add(s.line, m[1], path.Clean(m[1]))
			}
		}
	}
	return problems
}

// localTarget returns the relative path that a link leads to, or "".
func localTarget(target string) string {
	u, err := url.Parse(target)
	if err != nil || u.Scheme != "" || u.Host != "" || strings.HasPrefix(u.Path, "/") || strings.ContainsAny(u.Path, "{$<*") {
		return ""
	}
	return u.Path
}

// fault says what is wrong with a slash path in the skill, or "".
func (c linkChecker) fault(name string) string {
	s := c.skill
	holds := func(held string) bool { return strings.HasPrefix(name+"/", held+"/") }
	switch {
	case !s.Properties().OwnFolder:
		if filepath.IsLocal(name) && !disk.Listed(filepath.Join(filepath.Dir(s.File), name)) {
			return "does not exist"
		}
		return ""
	case c.installed[name]:
		return ""
	case !filepath.IsLocal(name):
		return "lies outside the skill, and is not installed with it"
	case slices.ContainsFunc(s.Withheld, holds):
		return "is withheld from agents, with the skill's evals and results"
	case slices.ContainsFunc(s.Private, holds):
		return "is not installed, since git ignores it or it may hold secrets"
	}
	return "does not exist"
}
