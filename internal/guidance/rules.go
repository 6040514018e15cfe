package guidance

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// The rules files that need a name of their own.
const (
	// CommonRules is the file that most agents read.
	CommonRules = "AGENTS.md"
	// CodexOverride is read by Codex in place of CommonRules, where it exists.
	CodexOverride = "AGENTS.override.md"
	// GeminiRules is the file that Gemini CLI reads.
	GeminiRules = "GEMINI.md"
	// RulesFolder holds further rules for Claude Code, under any names.
	RulesFolder = ".claude/rules"
)

// A rulesUse says what bench does with a rules file. Each use includes those before it.
type rulesUse int

const (
	removed   rulesUse = iota // copies of the guidance under test are removed from it
	installed                 // guidance may be installed in it
	found                     // it is taken for the guidance of a folder that has no skill
)

// rulesFiles are the files that some agent reads unasked, in order of preference.
var rulesFiles = []struct {
	name string
	use  rulesUse
}{
	{CommonRules, found},
	{CodexOverride, installed},
	{"CLAUDE.md", found},
	{"CLAUDE.local.md", removed},
	{GeminiRules, found},
	{"copilot-instructions.md", removed},
	{".cursorrules", removed},
}

func rulesNames(use rulesUse) []string {
	var names []string
	for _, file := range rulesFiles {
		if file.use >= use {
			names = append(names, file.name)
		}
	}
	return names
}

var (
	// AllRulesNames are the rules files of every agent, even one that bench does not run.
	AllRulesNames = rulesNames(removed)
	// MainRulesNames are the usual rules files of the agents that bench runs.
	MainRulesNames = rulesNames(found)
	// RulesPattern is a regular expression for the path, within other text, of one of
	// MainRulesNames or of a file in RulesFolder.
	RulesPattern = `[\w./-]*(?:\b(?:` + anyOf(MainRulesNames) + `)\b|` +
		regexp.QuoteMeta(RulesFolder) + `\b[\w./]*)`

	installedRulesNames = rulesNames(installed)
)

// IsRulesFile reports whether the file at a slash path in a workspace may hold
// rules that were installed for a run.
func IsRulesFile(name string) bool {
	return slices.Contains(installedRulesNames, path.Base(name)) || strings.Contains("/"+name+"/", "/"+RulesFolder+"/")
}
