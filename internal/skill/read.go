package skill

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/record"
)

// read parses a SKILL.md or rules file, and looks at no other file.
func read(file string) (*Skill, error) {
	tree, err := filetree.Open(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	s := &Skill{Kind: record.Rules, Name: filepath.Base(file), File: filepath.Join(tree.Dir, filepath.Base(file))}
	s.Origin = record.Origin{Source: s.File, Local: true}
	if guidance.IsSkillFile(file) {
		s.Kind, s.Dir, s.Origin.Source = record.Skill, tree.Dir, tree.Dir
		if _, err := tree.Resolve(tree.Dir, s.Name); err != nil {
			return nil, err
		}
	}
	text, oddity, err := readText(s.File)
	if err != nil {
		return nil, err
	}
	s.parse(text, folderName(tree.Dir))
	if oddity != "" && s.Properties().Listed {
		s.note(warning(1, "encoding", "the file %s, for which some agents drop a skill; save it as UTF-8 with no mark and LF line ends", oddity))
	}
	return s, nil
}

// readText returns a file as UTF-8 with "\n" line ends. If the file itself is stored
// otherwise, oddity says how, in words that follow "the file".
func readText(file string) (text, oddity string, err error) {
	info, err := os.Stat(file)
	if err != nil {
		return "", "", err
	}
	if !info.Mode().IsRegular() {
		return "", "", fmt.Errorf("%s is not a regular file", file)
	}
	if text, err = textfile.Read(file); err != nil {
		return "", "", err
	}
	if !textfile.IsText(text) {
		return "", "", fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", file)
	}
	if strings.TrimSpace(text) == "" {
		return "", "", fmt.Errorf("%s is empty", file)
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	raw, err := os.ReadFile(file)
	switch {
	case err != nil || string(raw) == text:
	case raw[0] >= 0xef && raw[0] != text[0]:
		oddity = "starts with a byte order mark"
	default:
		oddity = "has CRLF or CR line ends"
	}
	return text, oddity, err
}

// parse sets the fields that follow from the text. A skill whose front matter has
// no name is named after its folder.
func (s *Skill) parse(text, folder string) {
	s.Written, s.Text, s.Body = text, text, text
	if !s.Properties().Listed {
		return
	}
	s.front, s.Body = splitFrontMatter(text)
	s.Name = filetree.SafeName(s.front.text("name"), folder, "skill")
	for _, p := range s.front.problems {
		s.note(p)
	}
	s.Manual = strings.EqualFold(s.front.text("disable-model-invocation"), "true")
	s.Description = s.front.text("description")
	if s.Description == "" {
		s.Description = firstParagraph(s.Body)
	}
}

// note records a reason why an agent may drop s, or a part of it.
func (s *Skill) note(p Problem) {
	s.problems = append(s.problems, p)
	s.Warnings = append(s.Warnings, p.Message)
}

// firstParagraph returns the start of the body, for a skill that has no description.
func firstParagraph(body string) string {
	for paragraph := range strings.SplitSeq(body, "\n\n") {
		var words []string
		for line := range strings.Lines(paragraph) {
			if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "```") {
				words = append(words, strings.Fields(clip.Start(line, 1000))...)
			}
		}
		if len(words) > 0 {
			return strings.TrimSpace(clip.Start(strings.Join(words, " "), 200))
		}
	}
	return ""
}
