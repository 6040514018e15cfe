package check

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/record"
)

// containsKind asks that a file holds some text. A missing file fails it even with Not.
var containsKind = kind{
	key:       "contains",
	field:     func(c record.Check) any { return c.Contains },
	subject:   func(c record.Check) string { return c.Contains.File + " " + c.Contains.Text + c.Contains.Match },
	negatable: true,
	validate: func(c *record.Check) error {
		if (c.Contains.Text == "") == (c.Contains.Match == "") {
			return errors.New("contains needs either text or match")
		}
		return cmp.Or(validateRegexps(c.Contains.Match), CleanWorkPath(&c.Contains.File))
	},
	inspect: func(c record.Check, ws Workspace) record.CheckResult {
		return checkFile(ws, c.Contains.File, func(text string) record.CheckResult { return negatedIf(c.Not, contains(text, *c.Contains)) })
	},
	wants: func(c record.Check) []string {
		return append(literals(c.Contains.Match), strings.TrimSpace(c.Contains.Text))
	},
}

func contains(text string, want record.Contains) record.CheckResult {
	if !strings.Contains(text, want.Text) {
		return evidence.Decided(false, "%s lacks %q; it holds %q", want.File, want.Text, clip.Ends(text, 200))
	}
	if want.Match == "" {
		return evidence.Decided(true, "%s holds %q", want.File, want.Text)
	}
	pattern, err := regexp.Compile("(?m)" + want.Match)
	if err != nil {
		return evidence.Undecided("%v", err)
	}
	at := pattern.FindStringIndex(text)
	if at == nil {
		return evidence.Decided(false, "%s does not match %s; it holds %q", want.File, want.Match, clip.Ends(text, 200))
	}
	return evidence.Decided(true, "%s holds %q", want.File, clip.Ends(text[at[0]:at[1]], 200))
}
