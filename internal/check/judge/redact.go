package judge

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// A redactor removes the steps and remarks that would tell the judge a run's
// condition: reading the guidance, and talk of it. What the agent wrote, ran or
// answered stays, even if it shows the condition. The redactor knows the guidance of
// every condition, so it treats all runs alike. A nil redactor removes only the text
// of a loaded skill.
type redactor struct {
	skills  []string        // the names of the skills under test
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
	never    = `\z.`
	anySkill = `\b(?:the|my|this|your) skill\b|(?:the )?\bSKILL\.md`
)

var (
	namesRules = regexp.MustCompile(guidance.RulesPattern)
	namesSkill = regexp.MustCompile(`(?i)\bskills?\b`)
	// inAgentDir matches an agent's folder, and the folders in it that only hold guidance.
	inAgentDir = regexp.MustCompile(`(?:^|/)` + guidance.FolderPattern + `(?:/skills|/rules)?/?$`)
	// listingLine matches a path by itself, or as ls -l and tree show it.
	listingLine = regexp.MustCompile(`^(?:[-dl][-rwxsStT]{9}.* \d[\d:]+ |[│├└─|` + "`" + `\s\x{a0}-]*)([^\s:]+):?\s*$`)
)

func newRedactor(tested []record.Guidance, task record.Task, changes []record.Change) *redactor {
	asked := task.Prompt
	for _, check := range criteriaOf(task) {
		asked += "\n" + check.Judge
	}
	r := &redactor{rulesAreWork: namesRules.MatchString(asked)}
	for _, c := range changes {
		if c.Bulk != record.Dependency {
			r.changed = append(r.changed, c.Path)
			r.rulesAreWork = r.rulesAreWork || guidance.IsRulesFile(c.Path)
		}
	}
	names, placed := []string{never}, []string{never}
	for _, g := range tested {
		if guidance.Of(g.Kind).InRulesFile {
			r.addRules(g.Text)
			continue
		}
		r.skills, names = append(r.skills, g.Name), append(names, regexp.QuoteMeta(g.Name))
		// A skill among a task's own files is in the workspace at that path too.
		if _, within, ok := strings.Cut("/"+g.Source, "/references/"); ok {
			placed = append(placed, regexp.QuoteMeta(strings.TrimSuffix(within, "/SKILL.md")))
		}
	}
	name := `(?:` + strings.Join(names, "|") + `)`
	// A skill's name counts as its folder only at the start of a path: in csv/a.sh, but not in out.csv.
	at := `(?:` + strings.Join(placed, "|") + `)`
	r.folder = regexp.MustCompile(`(?m:[\w./~$-]*` + guidance.FolderPattern + `/(?:skills/)?` + name + `(?:/|$|([^\w.-]))|(^|[ \t"'=(` + "`" + `])(?:(?:/work|\.)/` + at + `\b/?|` + at + `/))`)
	guide := "(?i:(?:the |my |this |your )?[`*\"']*\\b" + name + "[`*\"']* skill\\b)"
	if r.rules != nil && !r.rulesAreWork {
		guide += `|` + guidance.RulesPattern
	}
	r.mention = regexp.MustCompile(guide)
	if !namesSkill.MatchString(task.Prompt) {
		guide += `|(?i:` + anySkill + `)`
	}
	r.credit = regexp.MustCompile(`(?i:,? ?\b(?:using|following|per|as per|according to|based on|thanks to) )(?:` + guide + `)(?:'s \w+)?(?:,|([.;:]|$))`)
	r.plan = regexp.MustCompile(`(?i:\b(?:(?:first|now),? )?(?:I['’]ll|I will|I['’]m|I am|I need to|let me|let['’]s)(?: \w+){0,3} (?:open|read|load|check|consult|us|follow|invok|activat|look)\w*(?: at)? )` +
		`(?:` + guide + `)[^.!?\n]*[.!?]?`)
	return r
}

func (r *redactor) addRules(text string) {
	if r.rules == nil {
		r.rules = map[string]bool{}
	}
	for line := range strings.Lines(text) {
		r.rules[strings.TrimSpace(line)] = true
	}
}

// hides reports whether a path belongs to the guidance and holds none of the files that
// the run changed.
func (r *redactor) hides(name string) bool {
	name = strings.TrimPrefix(name, record.Workspace+"/")
	if r.rules != nil && guidance.IsRulesFile(name) {
		return !r.rulesAreWork
	}
	return (r.folder.MatchString(name+"/") || inAgentDir.MatchString(name)) &&
		!slices.ContainsFunc(r.changed, func(changed string) bool { return strings.HasPrefix(changed+"/", path.Clean(name)+"/") })
}

// hidesChange reports whether a file is a cache that a skill's script left beside itself.
func (r *redactor) hidesChange(c record.Change) bool {
	return r != nil && c.Bulk == record.Dependency && r.folder.MatchString(c.Path)
}

// change returns what the judge sees of a changed file. Of a rules file it sees only the
// lines that the agent added or removed. The lines around them, the file's size and
// whether it is new would all show the condition.
func (r *redactor) change(c record.Change, hunks string) string {
	if r == nil || r.rules == nil || !guidance.IsRulesFile(c.Path) || c.Kind == "deleted" || hunks == "" {
		return describeChange(c, hunks)
	}
	text := "changed file " + c.Path + "\n"
	for line := range strings.Lines(hunks) {
		if line[0] == '-' && r.rules[strings.TrimSpace(line[1:])] {
			text += "-(a line that the file had)\n"
		} else if line[0] == '+' || line[0] == '-' {
			text += line
		}
	}
	return text
}

// paths replaces a skill's folder with "./", so that its scripts look like the project's.
func (r *redactor) paths(text string) string { return r.folder.ReplaceAllString(text, "$2./$1") }

// words removes the talk of the guidance from one of the agent's messages. The rest
// stays, since a message such as "Using the skill, I found 3 files" also tells of the work.
func (r *redactor) words(text string) string {
	text = r.credit.ReplaceAllString(r.plan.ReplaceAllString(r.paths(text), ""), "$1")
	return strings.TrimSpace(r.mention.ReplaceAllString(text, "the documentation"))
}

// step returns what the judge sees of s, if anything.
func (r *redactor) step(s transcript.Step) (transcript.Step, bool) {
	if r == nil {
		if s.Opened != "" && s.Tool != transcript.ToolBash {
			s.Output = ""
		}
		return s, true
	}
	s.Output = clip.Ends(s.OwnOutput(), stepsSize) // clip first, since the regexps are slow on megabytes
	switch s.Tool {
	case "":
		s.Text = r.words(s.Text)
		return s, s.Text != ""
	case transcript.ToolWrite, transcript.ToolEdit:
		return s, true
	case transcript.ToolSkill:
		return s, !slices.Contains(r.skills, s.Skill[strings.LastIndexAny(s.Skill, ":/")+1:])
	case transcript.ToolBash:
		s.Command = r.work(s.Command)
		if s.Command == "" {
			return s, false
		}
	}
	if s.Consults || s.Path != "" && r.hides(s.Path) {
		return s, false
	}
	if s.Tool != transcript.ToolRead {
		s.Command, s.Input, s.Output = r.paths(s.Command), r.paths(s.Input), r.paths(r.listing(s.Output))
	}
	return s, true
}

// work returns a command without the pipelines that only look at the guidance.
func (r *redactor) work(command string) string {
	var kept []string
	calls := shell.Parse(command).Calls
	looking := map[*shell.Call]bool{}
	for _, call := range calls {
		if looking[call] || r.looks(call) {
			looking[call.Into] = true
			continue
		}
		if call.Heredoc {
			return command // it cannot be rebuilt, since a call's Text lacks its here-document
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
func (r *redactor) looks(call *shell.Call) bool {
	for c := call; c != nil; c = c.Into {
		if !c.Traits.Has(shell.ReadOnly) || c.Traits.Has(shell.PrintsArgs) || c.Captured {
			return false
		}
	}
	files := call.Files()
	if len(files) == 0 && call.Join != "|" {
		files = []string{"."}
	}
	return len(files) > 0 && !slices.ContainsFunc(files, func(file string) bool { return !r.hides(shell.Join(call.Dir, file)) })
}

// listing removes the guidance's files from a listing.
func (r *redactor) listing(output string) string {
	var kept strings.Builder
	for line := range strings.Lines(output) {
		if entry := listingLine.FindStringSubmatch(line); entry == nil || !r.hides(entry[1]) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
