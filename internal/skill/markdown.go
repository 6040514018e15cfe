package skill

import (
	"iter"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/textfile"
)

// A page is one of a skill's Markdown files.
type page struct{ name, text string }

// pages yields the main file, and then the Markdown that is installed with it.
func (s *Skill) pages() iter.Seq[page] {
	return func(yield func(page) bool) {
		if !yield(page{filepath.Base(s.File), s.Written}) {
			return
		}
		for _, f := range s.files {
			if !strings.EqualFold(path.Ext(f.Name), ".md") || filetree.InNodeModules(f.Name) {
				continue
			}
			// A page too large to read is data, not guidance.
			if text, err := textfile.Read(filepath.Join(s.Dir, f.Real)); err == nil && !yield(page{f.Name, text}) {
				return
			}
		}
	}
}

// A span is a part of one line of a page.
type span struct {
	line   int
	kind   spanKind
	text   string
	offset int // of text in the page, in bytes
}

type spanKind int

const (
	prose  spanKind = iota
	inline          // between backticks
	block           // a line of a fenced block
)

// spans splits a page into prose and code. An indented block counts as prose,
// since the items of a nested list look the same.
func (p page) spans() iter.Seq[span] {
	return func(yield func(span) bool) {
		number, end, fence := 0, 0, ""
		for line := range strings.Lines(p.text) {
			number++
			end += len(line)
			offset := end - len(strings.TrimLeftFunc(line, unicode.IsSpace))
			line = strings.TrimSpace(line)
			switch mark := fenceOf(line); {
			case fence == "" && mark != "":
				fence = mark
			case fence != "" && line == mark && strings.HasPrefix(mark, fence):
				fence = ""
			case fence != "":
				if !yield(span{number, block, line, offset}) {
					return
				}
			default:
				for kind := prose; line != ""; kind = inline - kind {
					part, rest, closed := strings.Cut(line, "`")
					if !closed {
						kind = prose // a lone backtick opens no code
					}
					if !yield(span{number, kind, part, offset}) {
						return
					}
					rest = strings.TrimLeft(rest, "`")
					line, offset = rest, offset+len(line)-len(rest)
				}
			}
		}
	}
}

// fenceOf returns the run of backticks or tildes that makes line a fence, or "".
func fenceOf(line string) string {
	for _, char := range []string{"`", "~"} {
		if rest := strings.TrimLeft(line, char); len(line)-len(rest) >= 3 && !strings.Contains(rest, "`") {
			return line[:len(line)-len(rest)]
		}
	}
	return ""
}
