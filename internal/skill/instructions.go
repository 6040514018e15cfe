package skill

import (
	"path"
	"regexp"
	"strings"
)

var (
	referencePage = regexp.MustCompile(`(?:^|/)(?:references?|rules|docs)(?:/.*)?\.md$`)
	meantToCopy   = regexp.MustCompile(`template|boilerplate|skeleton|starter|assets/`)
)

// IsInstructions reports whether the file at a slash path in a skill is there to
// be read. Any other file may be a template, a copy of which is the agent's work.
func IsInstructions(name string) bool {
	lower := strings.ToLower(name)
	return path.Clean(name) == FileName || referencePage.MatchString(lower) && !meantToCopy.MatchString(lower)
}
