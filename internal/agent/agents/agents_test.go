package agents

import (
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/guidance"
)

// The judge's blinding, the audit and the sandbox go by the lists in package guidance.
func TestPackageGuidanceKnowsWhereEveryAgentLooks(t *testing.T) {
	for _, a := range all("true") {
		if folder, _, _ := strings.Cut(a.SkillsDir, "/"); !slices.Contains(guidance.AgentFolders, folder) {
			t.Errorf("%s keeps its skills in %q, which guidance.AgentFolders lacks", a.Name, folder)
		}
		if a.RulesFile != "" && !guidance.IsRulesFile(a.RulesFile) {
			t.Errorf("%s reads %q, which package guidance does not know as a rules file", a.Name, a.RulesFile)
		}
	}
}
