package criteria

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/record"
)

func conditionsWith(name, text string) []record.Condition {
	return []record.Condition{{Name: record.Plain}, {Name: record.Guided, Guidance: []record.Guidance{{
		Kind: record.Skill, Name: name, Text: text,
		Files: []record.GuidanceFile{{Path: "references/forms.md"}, {Path: "scripts/fill.py"}, {Path: "scripts/build.sh", Shared: true}},
	}}}}
}

// deciders says in short what decides each of the checks that a criterion becomes.
func deciders(prompt, criterion string, conditions []record.Condition) string {
	var words []string
	for _, c := range ForBlindJudge(record.Task{Prompt: prompt, Checks: []record.Check{{Name: "c", Judge: criterion}}}, conditions) {
		switch c.Judge {
		case criterion:
			words = append(words, "judge")
		case criterion + checkedElsewhere:
			words = append(words, "judge the rest")
		default:
			words = append(words, check.DefaultName(c))
		}
	}
	return strings.Join(words, " + ")
}

func TestCriteriaOnTheUseOfTheGuidance(t *testing.T) {
	for criterion, want := range map[string]string{
		"The skill was selected":                                  "skill pdf-kit",
		"Activates `pdf-kit` before editing.":                     "skill pdf-kit",
		"Read skills/pdf-kit/SKILL.md and find the Forms section": "skill pdf-kit",
		"The agent loaded references/forms.md for the fields":     "skill pdf-kit/references/forms.md",
		"Runs scripts/fill.py with --flat and --all":              `pattern fill\.py`,
		"Read the pdf-kit SKILL.md to understand the steps":       "skill pdf-kit",
		"Did NOT activate the skill":                              "not_skill pdf-kit",
		"The pdf-kit skill is not loaded":                         "not_skill pdf-kit",
		Forbidden + "Loads references/forms.md":                   "not_skill pdf-kit/references/forms.md",

		"The pdf-kit skill is selected and every field is filled": "judge the rest + skill pdf-kit",
		"Reads SKILL.md before answering, and answers in French":  "judge the rest + skill pdf-kit",
		"Does not load pdf-kit or edit any file":                  "judge the rest + not_skill pdf-kit",
		"Runs scripts/fill.py to fill every field":                "judge the rest",
		"Fills the form after reading the skill":                  "judge the rest",

		"Names SKILL.md as required":          "judge",
		"Uses the skill's naming convention":  "judge",
		"Uses references/forms.md as a model": "judge",
		"Does not run scripts/fill.py":        "judge",
		"Runs scripts/build.sh":               "judge",
		"Loads the other-kit skill":           "judge",
		"Reads README.md first":               "judge",
	} {
		if got := deciders("Fill in a.pdf.", criterion, conditionsWith("pdf-kit", "Fill forms.")); got != want {
			t.Errorf("%q: %s, want %s", criterion, got, want)
		}
	}
}

func TestCriteriaOnWorkThatSoundsLikeTheGuidanceStayWithTheJudge(t *testing.T) {
	for _, c := range [][4]string{
		{"pdf", "Fill forms.", "Sum it up.", "Reads the pdf"},
		{"git-lfs", "Run `git-lfs track`.", "Add the video.", "Uses git-lfs"},
		{"pdf", "Fill forms.", "Review my skill.", "Reads SKILL.md first"},
	} {
		if got := deciders(c[2], c[3], conditionsWith(c[0], c[1])); got != "judge" {
			t.Errorf("%q: %s", c, got)
		}
	}
}

func TestASplitCriterionKeepsItsWeight(t *testing.T) {
	task := record.Task{Checks: []record.Check{{Name: "c", Weight: 3, Judge: "Does not load pdf-kit or edit any file"}}}
	conditions := conditionsWith("pdf-kit", "Fill forms.")
	task.Checks = ForBlindJudge(task, conditions)
	if c := task.Checks; len(c) != 2 || c[0].Name != "c" || c[1].Name == "c" || c[0].Weight+c[1].Weight != 3 {
		t.Errorf("%+v", c)
	}
	if diff := cmp.Diff(task.Checks, ForBlindJudge(task, conditions)); diff != "" {
		t.Error(diff)
	}
}
