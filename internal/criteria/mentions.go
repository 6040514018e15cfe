package criteria

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/record"
)

// A mark is a private-use character that replaces a mention of the guidance in a
// criterion, so that the same patterns fit every skill.
const (
	skillMark  = "\uE000" // a skill, its SKILL.md, or a rules file
	pageMark   = "\uE001" // a file of a skill that is read
	scriptMark = "\uE002" // a file of a skill that is run
)

// A mention is what a mark stands for.
type mention struct {
	guidance []record.Guidance   // several where the criterion only says "the skill"
	file     record.GuidanceFile // the zero value for the guidance as a whole
	named    bool
}

// A criterionReader finds the guidance under test in the criteria of one task.
type criterionReader struct {
	guidance []record.Guidance
	// skills are those that the words "the skill" and SKILL.md may refer to. There are
	// none if the task asks the agent to write or review a skill.
	skills []record.Guidance
	prompt string
}

var (
	// mayMention matches a name or path with what may mark it as a skill's. Its groups are those two.
	mayMention  = regexp.MustCompile(`(?i)(?:\b(?:the|this|its) (?:top-level |relevant )?)?([\w./{}$-]*\w)((?:(?:'s)? skill(?:\.md)?\b)*(?: file\b)?)`)
	saysSkill   = regexp.MustCompile(`(?i)\bskill\b`)
	otherSkill  = regexp.MustCompile(`(?i)\b(?:write|create|make|build|draft|improve|review|edit|fix|update|audit|lint)(?: (?:a|an|the|this|my|our|new))*(?: [\w-]+)? (?:\S*/)?skill\b`)
	aside       = regexp.MustCompile(` \([^()]*\)`)
	decorations = strings.NewReplacer("`", "", "**", "", skillMark, "", pageMark, "", scriptMark, "")
)

func newCriterionReader(tested []record.Guidance, prompt string) criterionReader {
	r := criterionReader{guidance: tested, prompt: prompt}
	aboutSkills := otherSkill.MatchString(decorations.Replace(prompt))
	for _, g := range tested {
		if guidance.Of(g.Kind).Listed && !aboutSkills && !slices.ContainsFunc(r.skills, func(s record.Guidance) bool { return s.Name == g.Name }) {
			r.skills = append(r.skills, g)
		}
	}
	return r
}

// mark returns a criterion with each mention of the guidance replaced by a mark, and
// what each mark stands for. The text is in lower case, without anything in brackets.
func (r criterionReader) mark(criterion string) (string, []mention) {
	var meant []mention
	text := strings.TrimRight(aside.ReplaceAllString(strings.Join(strings.Fields(decorations.Replace(criterion)), " "), ""), ".")
	text = mayMention.ReplaceAllStringFunc(text, func(phrase string) string {
		parts := mayMention.FindStringSubmatch(phrase)
		m := r.resolve(parts[1], saysSkill.MatchString(parts[2]))
		before := ""
		if len(m.guidance) == 0 && saysSkill.MatchString(parts[2]) && strings.HasPrefix(phrase, parts[1]) {
			m, before = mention{guidance: r.skills}, parts[1]+" " // as in "reads SKILL.md", where the word is no name
		}
		if len(m.guidance) == 0 {
			return phrase
		}
		meant = append(meant, m)
		switch {
		case guidance.IsScript(m.file):
			return scriptMark
		case m.file.Path != "":
			return pageMark
		}
		return before + skillMark
	})
	return strings.ToLower(text), meant
}

// resolve returns what a word means; the zero value if it is not the guidance.
// With marked, "skill" or "SKILL.md" follows the word.
func (r criterionReader) resolve(word string, marked bool) mention {
	if strings.EqualFold(word, "skill") || strings.EqualFold(word, "SKILL.md") {
		return mention{guidance: r.skills}
	}
	if folder, file := path.Split(word); file == "SKILL.md" {
		word, marked = path.Base(folder), true
	}
	for _, g := range r.guidance {
		file, known := guidance.FileNamed(g, word)
		switch {
		case known && (guidance.IsPage(file) || guidance.IsScript(file)):
			return mention{[]record.Guidance{g}, file, true}
		case guidance.Of(g.Kind).InRulesFile && (word == g.Name || guidance.IsRulesFile(word)) && !strings.Contains(r.prompt, word),
			guidance.Of(g.Kind).Listed && r.namesSkill(g, strings.TrimLeft(word, "/$"), marked):
			return mention{guidance: []record.Guidance{g}, named: true}
		}
	}
	return mention{}
}

// namesSkill reports whether a word is g's name. A skill is often named after a
// program or a format, so a name that is not marked as a skill's must be of
// several words, and no command that the skill teaches.
func (r criterionReader) namesSkill(g record.Guidance, word string, marked bool) bool {
	word = strings.ToLower(word)
	if !slices.ContainsFunc(guidance.Folders(g), func(name string) bool {
		// A collection may have put its own name before the skill's.
		return strings.EqualFold(name, word) || marked && strings.Contains(word, "-") && strings.HasSuffix(name, "-"+word)
	}) {
		return false
	}
	return marked || strings.Contains(word, "-") && g.Text != "" && !teaches(g.Text, word)
}

// teaches reports whether some code in a page of Markdown starts a program.
func teaches(page, program string) bool {
	for i, part := range strings.Split(page, "```") {
		if fenced := i%2 == 1; fenced && (strings.Contains(part, "\n"+program+" ") || strings.Contains(part, "$ "+program+" ")) {
			return true
		}
	}
	return strings.Contains(page, "`"+program+" ")
}
