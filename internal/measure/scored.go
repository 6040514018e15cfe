package measure

import (
	"path"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// Scored reports whether a check counts towards the score. One that asks for the
// guidance under test to be opened does not, nor one that takes a file of the
// guidance which some condition lacks: that condition could never meet it.
// A trigger experiment has no baseline.
func Scored(e *record.Experiment, check record.Check) bool {
	switch {
	case e.Kind == record.KindTrigger:
		return true
	case check.Skill != "":
		name, _, _ := strings.Cut(check.Skill, "/")
		return !underTest(e, name)
	}
	able := 0
	for _, c := range e.Conditions {
		if slices.ContainsFunc(c.Guidance, func(g record.Guidance) bool { return takes(e, check, g) }) {
			able++
		}
	}
	return able == 0 || able == len(e.Conditions)
}

// takes reports whether a check cannot be met without g.
func takes(e *record.Experiment, check record.Check, g record.Guidance) bool {
	if g.Kind != record.Skill || check.Not {
		return false
	}
	inCommand := func(word string) bool {
		file, ok := g.FileNamed(word)
		return namesPath(g, word) || ok && file.IsScript()
	}
	inText := func(word string) bool { return namesPath(g, word) }
	switch {
	case check.Tool != "":
		return strings.EqualFold(check.Tool, string(transcript.ToolSkill)) || check.Tool == "activate_skill"
	case check.Ran != nil:
		elsewhere := func(program string) bool {
			_, bare := g.FileNamed("scripts/" + program)
			return !inCommand(program) && (!bare || e.Target != nil && path.Base(e.Target.Bin) == program)
		}
		return !slices.ContainsFunc(strings.Split(check.Ran.Program, "|"), elsewhere) || mustName(check.Ran.Args, inCommand)
	case strings.Contains(check.Run, "$RESULTS"):
		return len(shell.Parse(check.Run).Calls) == 1 && slices.ContainsFunc(searches(check.Run), func(c *shell.Call) bool {
			return mustName(strings.ReplaceAll(searchedFor(c), `\|`, "|"), inCommand)
		})
	case check.Pattern != nil:
		return mustName(check.Pattern.Command, inCommand) || mustName(check.Pattern.Output, inText)
	}
	return mustName(check.Output+check.Answer, inText)
}

// namesPath reports whether a word is a path in the skill. A file's name alone
// is not enough: an agent may write a report.md where the skill has a model of one.
func namesPath(g record.Guidance, word string) bool {
	_, known := g.FileNamed(word)
	word = "/" + word + "/"
	return known && strings.Count(word, "/") > 2 || strings.Contains(word, "/skills/"+g.Name+"/") || strings.Contains(word, "/"+g.Name+"/"+skillFile+"/")
}

// mustName reports whether every match of a regexp holds a word that is accepted.
func mustName(source string, accept func(word string) bool) bool {
	ways := spellings(source)
	return len(ways) > 0 && !slices.ContainsFunc(ways, func(way spelling) bool { return !slices.ContainsFunc(way.words, accept) })
}

// A spelling is one way to match a regexp: the text that the regexp spells
// out, with a gap wherever it leaves a choice.
type spelling struct {
	text  string
	words []string // the names and paths in text
}

// gap stands for any text in a spelling.
const gap = "\x00"

var (
	// spelled holds the spellings of each regexp by its source.
	spelled  sync.Map
	pathWord = regexp.MustCompile(`[\w./-]*\w`)
)

// spellings returns the ways to match a regexp; none if it is empty or wrong.
func spellings(source string) []spelling {
	if source == "" {
		return nil
	}
	if known, ok := spelled.Load(source); ok {
		return known.([]spelling)
	}
	var ways []spelling
	// The parser would change the case of the letters in a regexp that ignores it.
	if re, err := syntax.Parse(strings.ReplaceAll(source, "(?i)", ""), syntax.Perl); err == nil {
		for _, text := range spell(re) {
			ways = append(ways, spelling{text, pathWord.FindAllString(text, -1)})
		}
	}
	spelled.Store(source, ways)
	return ways
}

func spell(re *syntax.Regexp) []string {
	const most = 64
	var texts []string
	switch re.Op {
	case syntax.OpLiteral:
		return []string{string(re.Rune)}
	case syntax.OpEmptyMatch:
		return []string{""}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return []string{"."} // as in run.py, where the author left the backslash out
	case syntax.OpCapture:
		return spell(re.Sub[0])
	case syntax.OpCharClass: // the parser makes one of a choice such as 41|42
		const few = 4
		for i := 0; i < len(re.Rune); i += 2 {
			for r := re.Rune[i]; r <= re.Rune[i+1]; r++ {
				if texts = append(texts, string(r)); len(texts) > few {
					return []string{gap}
				}
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			texts = append(texts, spell(sub)...)
		}
	case syntax.OpConcat:
		texts = []string{""}
		for _, sub := range re.Sub {
			ends := spell(sub)
			if len(texts)*len(ends) > most {
				ends = []string{gap}
			}
			var longer []string
			for _, start := range texts {
				for _, end := range ends {
					longer = append(longer, start+end)
				}
			}
			texts = longer
		}
	}
	if len(texts) == 0 || len(texts) > most {
		return []string{gap}
	}
	return texts
}
