package guidance

import (
	"regexp"
	"strings"
)

// AgentFolders are the folders in which agents keep their skills and settings, both
// in a project and in the user's home. A test in package agents holds every agent to this list.
var AgentFolders = []string{".agents", ".claude", ".codex", ".gemini", ".opencode"}

// FolderPattern is a regular expression for the name of one of AgentFolders, or of
// .guides, where skills go when they are given in the prompt.
var FolderPattern = `(?:\.guides|` + anyOf(AgentFolders) + `)`

// anyOf returns the alternatives of a regular expression that matches one of the names.
func anyOf(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = regexp.QuoteMeta(name)
	}
	return strings.Join(quoted, "|")
}
