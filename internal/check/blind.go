package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// A blindfold takes out of a run's steps what tells its condition and is no
// work: looking at the guidance, and talk of it. What the agent wrote, ran or
// answered stays, even where that gives the condition away. A blindfold knows
// the guidance of every condition, and so treats all runs alike. A nil one takes
// out only the text of a skill that was loaded.
type blindfold struct {
	skills  []string        // their names
	rules   map[string]bool // the lines of the rules under test; nil if there are none
	changed []string        // the files that the run changed
	// rulesAreWork is set if the task speaks of a rules file, or the run changed one.
	rulesAreWork bool

	folder  *regexp.Regexp // a skill's folder, as the start of a path
	mention *regexp.Regexp // "the x skill"
	credit  *regexp.Regexp // "using the x skill, "
	plan    *regexp.Regexp // "I'll open the x skill first."
}

const (
	never = `\z.`
	// agentDir holds an agent's skills, as .claude and .agents do.
	agentDir  = `\.(?:claude|agents|codex|gemini|opencode|guides)`
	rulesFile = `[\w./-]*(?:\b(?:AGENTS|CLAUDE|GEMINI)\.md\b|\.claude/rules\b[\w./]*)`
	anySkill  = `\b(?:the|my|this|your) skill\b|(?:the )?\bSKILL\.md`
)

var (
	namesRules = regexp.MustCompile(rulesFile)
	namesSkill = regexp.MustCompile(`(?i)\bskills?\b`)
	// inAgentDir matches an agent's folder, and the folders in it that only hold guidance.
	inAgentDir = regexp.MustCompile(`(?:^|/)` + agentDir + `(?:/skills|/rules)?/?$`)
	// listingLine matches a path by itself, or as ls -l and tree show it.
	listingLine = regexp.MustCompile(`^(?:[-dl][-rwxsStT]{9}.* \d[\d:]+ |[│├└─|` + "`" + `\s\x{a0}-]*)([^\s:]+):?\s*$`)
)

func newBlindfold(guidance []record.Guidance, task record.Task, changes []record.Change) *blindfold {
	asked := task.Prompt
	for _, check := range criteriaOf(task) {
		asked += "\n" + check.Judge
	}
	b := &blindfold{rulesAreWork: namesRules.MatchString(asked)}
	for _, c := range changes {
		if c.Bulk != record.Dependency {
			b.changed = append(b.changed, c.Path)
			b.rulesAreWork = b.rulesAreWork || record.IsRulesFile(c.Path)
		}
	}
	names, placed := []string{never}, []string{never}
	for _, g := range guidance {
		if g.Kind == record.Rules {
			b.addRules(g.Text)
			continue
		}
		b.skills, names = append(b.skills, g.Name), append(names, regexp.QuoteMeta(g.Name))
		// A skill among a task's own files is in the workspace at that path too.
		if _, within, ok := strings.Cut("/"+g.Source, "/references/"); ok {
			placed = append(placed, regexp.QuoteMeta(strings.TrimSuffix(within, "/SKILL.md")))
		}
	}
	name := `(?:` + strings.Join(names, "|") + `)`
	// A bare name is the folder only where it starts a path: csv/ is, and out.csv is not.
	at := `(?:` + strings.Join(placed, "|") + `)`
	b.folder = regexp.MustCompile(`(?m:[\w./~$-]*` + agentDir + `/(?:skills/)?` + name + `(?:/|$|([^\w.-]))|(^|[ \t"'=(` + "`" + `])(?:(?:/work|\.)/` + at + `\b/?|` + at + `/))`)
	guide := "(?i:(?:the |my |this |your )?[`*\"']*\\b" + name + "[`*\"']* skill\\b)"
	if b.rules != nil && !b.rulesAreWork {
		guide += `|` + rulesFile
	}
	b.mention = regexp.MustCompile(guide)
	if !namesSkill.MatchString(task.Prompt) {
		guide += `|(?i:` + anySkill + `)`
	}
	b.credit = regexp.MustCompile(`(?i:,? ?\b(?:using|following|per|as per|according to|based on|thanks to) )(?:` + guide + `)(?:'s \w+)?(?:,|([.;:]|$))`)
	b.plan = regexp.MustCompile(`(?i:\b(?:(?:first|now),? )?(?:I['’]ll|I will|I['’]m|I am|I need to|let me|let['’]s)(?: \w+){0,3} (?:open|read|load|check|consult|us|follow|invok|activat|look)\w*(?: at)? )` +
		`(?:` + guide + `)[^.!?\n]*[.!?]?`)
	return b
}

func (b *blindfold) addRules(text string) {
	if b.rules == nil {
		b.rules = map[string]bool{}
	}
	for line := range strings.Lines(text) {
		b.rules[strings.TrimSpace(line)] = true
	}
}

// hides reports whether a path is the guidance's, and holds none of the run's work.
func (b *blindfold) hides(name string) bool {
	name = strings.TrimPrefix(name, record.Workspace+"/")
	if b.rules != nil && record.IsRulesFile(name) {
		return !b.rulesAreWork
	}
	return (b.folder.MatchString(name+"/") || inAgentDir.MatchString(name)) &&
		!slices.ContainsFunc(b.changed, func(changed string) bool { return strings.HasPrefix(changed+"/", path.Clean(name)+"/") })
}

// hidesChange reports whether a file is a cache that a skill's script left beside itself.
func (b *blindfold) hidesChange(c record.Change) bool {
	return b != nil && c.Bulk == record.Dependency && b.folder.MatchString(c.Path)
}

// change returns what the judge sees of a changed file. Of a rules file that is
// only the lines which the agent added, or removed from the project's own: the
// lines around them, its size and whether it is new would tell the condition.
func (b *blindfold) change(c record.Change, hunks string) string {
	if b == nil || b.rules == nil || !record.IsRulesFile(c.Path) || c.Kind == "deleted" || hunks == "" {
		return describeChange(c, hunks)
	}
	text := "changed file " + c.Path + "\n"
	for line := range strings.Lines(hunks) {
		if line[0] == '-' && b.rules[strings.TrimSpace(line[1:])] {
			text += "-(a line that the file had)\n"
		} else if line[0] == '+' || line[0] == '-' {
			text += line
		}
	}
	return text
}

// paths makes the script of a skill look like any other.
func (b *blindfold) paths(text string) string { return b.folder.ReplaceAllString(text, "$2./$1") }

// words rewrites what the agent said on its way. Dropping whole messages was
// rejected: "Using the skill, I found 3 files" tells of the work.
func (b *blindfold) words(text string) string {
	text = b.credit.ReplaceAllString(b.plan.ReplaceAllString(b.paths(text), ""), "$1")
	return strings.TrimSpace(b.mention.ReplaceAllString(text, "the documentation"))
}

// step returns what the judge sees of s, if anything.
func (b *blindfold) step(s transcript.Step) (transcript.Step, bool) {
	if b == nil {
		if s.Opened != "" && s.Tool != transcript.ToolBash {
			s.Output = ""
		}
		return s, true
	}
	s.Output = clip.Ends(s.OwnOutput(), stepsSize) // first, since blinding is slow on megabytes
	switch s.Tool {
	case "":
		s.Text = b.words(s.Text)
		return s, s.Text != ""
	case transcript.ToolWrite, transcript.ToolEdit:
		return s, true
	case transcript.ToolSkill:
		return s, !slices.Contains(b.skills, s.Skill[strings.LastIndexAny(s.Skill, ":/")+1:])
	case transcript.ToolBash:
		s.Command = b.work(s.Command)
		if s.Command == "" {
			return s, false
		}
	}
	if s.Consults || s.Path != "" && b.hides(s.Path) {
		return s, false
	}
	if s.Tool != transcript.ToolRead {
		s.Command, s.Input, s.Output = b.paths(s.Command), b.paths(s.Input), b.paths(b.unlist(s.Output))
	}
	return s, true
}

// work returns a command without the pipelines that only look at the guidance.
func (b *blindfold) work(command string) string {
	var kept []string
	calls := shell.Parse(command).Calls
	looking := map[*shell.Call]bool{}
	for _, call := range calls {
		if looking[call] || b.looks(call) {
			looking[call.Into] = true
			continue
		}
		if call.Heredoc {
			return command // the text of a call lacks its here-document
		}
		kept = append(kept, call.Join, call.Text)
	}
	switch len(kept) {
	case 2 * len(calls):
		return command
	case 0:
		return ""
	}
	return strings.Join(kept[1:], " ")
}

// looks reports whether a call starts a pipeline that changes nothing, and has only the guidance to read.
func (b *blindfold) looks(call *shell.Call) bool {
	for c := call; c != nil; c = c.Into {
		if !c.Traits.Has(shell.Harmless) || c.Traits.Has(shell.Echoes) || c.Captured {
			return false
		}
	}
	files := call.Files()
	if len(files) == 0 && call.Join != "|" {
		files = []string{"."}
	}
	return len(files) > 0 && !slices.ContainsFunc(files, func(file string) bool { return !b.hides(shell.Join(call.Dir, file)) })
}

// unlist removes the guidance's files from a listing.
func (b *blindfold) unlist(output string) string {
	var kept strings.Builder
	for line := range strings.Lines(output) {
		if entry := listingLine.FindStringSubmatch(line); entry == nil || !b.hides(entry[1]) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
