package workspace

import (
	"regexp"
	"slices"
	"sync"

	"github.com/bench/bench/internal/gitrepo"
	commands "github.com/bench/bench/internal/shell"
	"github.com/bench/bench/suites"
)

// CommitSetup adds what the task's setup changed to the target's one commit, so that
// git neither shows nor undoes a bug that setup planted. It does nothing if the
// setup uses git itself, or the prompt is about uncommitted changes, since the state
// of git is then part of the task. Call it before MarkStart.
func (w *Workspace) CommitSetup(task suites.Task) error {
	if len(task.Setup) == 0 || w.template.base.dir == "" || asksAboutChanges(task.Prompt) ||
		slices.ContainsFunc(task.Setup, recordsInGit) || !gitrepo.SameState(w.before, w.Box.Files()) {
		return nil
	}
	return w.template.inScratch(func(dir string) error { return gitrepo.Amend(w.before, w.Box.Files(), dir) })
}

// recordsInGit reports whether a command runs git add, commit or stash. Comparing
// git's state is not enough: a setup may commit a clean tree, which changes nothing,
// and then edit a file that it means to leave uncommitted.
func recordsInGit(command string) bool {
	return slices.ContainsFunc(commands.Parse(command).Calls, func(c *commands.Call) bool {
		operands := c.Operands("c")
		return c.Is("git") && c.Base() == "" && len(operands) > 0 && slices.Contains([]string{"add", "commit", "stash"}, operands[0])
	})
}

type changeWords struct{ sure, likely, work *regexp.Regexp }

var changePatterns = sync.OnceValue(func() changeWords {
	return changeWords{
		sure: regexp.MustCompile(`(?i)\b(?:uncommitted|unstaged|untracked|not (?:yet )?(?:been )?committed|dirty (?:working )?(?:tree|copy)|` +
			`(?:my|our) (?:\w+ )?(?:changes|edits|diff)|(?:local|pending|current|outstanding) (?:changes|edits|diff))\b`),
		likely: regexp.MustCompile(`(?i)\b(?:commits?|stash|git (?:diff|status|add)|working (?:tree|copy)|the diff|(?:these|the) changes|(?:I|we)(?:'ve| have| just)? (?:changed|edited))\b`),
		work:   regexp.MustCompile(`(?i)(?:^|[.,;:!?\n]|\b(?:and|then|please|to|you))\s*(?:fix|repair|debug|implement|solve|resolve|find|make (?:the|it|all))\b`),
	}
})

// asksAboutChanges reports whether a prompt is about changes that are not yet
// committed. A word such as "commit" does not count in a prompt that also asks for
// work, as in "fix the bug and commit", where the changes are the agent's own.
func asksAboutChanges(prompt string) bool {
	p := changePatterns()
	return p.sure.MatchString(prompt) || p.likely.MatchString(prompt) && !p.work.MatchString(prompt)
}
