package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Quote returns the text that any POSIX shell reads as the given words.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangPOSIX); err != nil {
			// The library refuses line ends and other characters that do not
			// print. Single quotes hold any of them.
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
