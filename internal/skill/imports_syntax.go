package skill

import (
	"regexp"
	"strings"
	"sync"
)

// An importMention is an "@path" in Markdown.
type importMention struct {
	path       string
	start, end int // in bytes, from the "@"
	line       int
	alone      bool // on a line of its own
}

var (
	// importSyntax is an "@" at the start of a word, or just inside emphasis or a
	// link. A backslash makes a space part of the path.
	importSyntax = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|\s)([*_]*|\[)(@(?:[\pL\pN._~/-])(?:\\ |[^\s\\])*)`)
	})
	htmlComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m:^ {0,3}<!--(?s:.*?)-->)|<!--.*?-->`) })
)

// importsIn finds the imports of a text, as Claude Code and Gemini CLI do. Code
// and comments have none.
func importsIn(text string) []importMention {
	if !strings.Contains(text, "@") {
		return nil
	}
	var found []importMention
	comments := htmlComment().FindAllStringIndex(text, -1)
	for s := range (page{text: text}).spans() {
		if s.kind != prose {
			continue
		}
		for _, at := range importSyntax().FindAllStringSubmatchIndex(s.text, -1) {
			closing, start := strings.Replace(s.text[at[2]:at[3]], "[", "]", 1), s.offset+at[4]
			for len(comments) > 0 && comments[0][1] <= start {
				comments = comments[1:]
			}
			if len(comments) > 0 && comments[0][0] <= start {
				continue
			}
			word := s.text[at[4]:at[5]]
			if end := strings.LastIndex(word, closing); end > 1 {
				word = word[:end]
			}
			word = strings.TrimRight(word, ".,;:!?)") // these belong to the sentence
			name, _, _ := strings.Cut(word[1:], "#")
			m := importMention{path: strings.ReplaceAll(name, `\ `, " "), start: start, end: start + len(word), line: s.line}
			m.alone = (start == 0 || text[start-1] == '\n') && (m.end == len(text) || text[m.end] == '\n')
			found = append(found, m)
		}
	}
	return found
}
