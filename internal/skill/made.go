package skill

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/record"
)

// FromText makes guidance that has no folder. A skill with no front matter is
// given some, since agents would drop it.
func FromText(kind record.GuidanceKind, name, text string) (*Skill, error) {
	text = strings.ToValidUTF8(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"), "\ufffd")
	if strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("the guidance %s is empty", name)
	}
	name = filetree.SafeName(name, "guide")
	if kind == record.Skill {
		if text = strings.TrimLeft(text, "\n"); !strings.HasPrefix(text, "---") {
			text = header(name, cmp.Or(firstParagraph(text), "How to use "+name+".")) + text
		}
	}
	return fromText(kind, name, text), nil
}

func fromText(kind record.GuidanceKind, name, text string) *Skill {
	s := &Skill{Kind: kind, Name: name}
	s.parse(text, name)
	_ = s.gather() // with no folder it reads nothing, and cannot fail
	return s
}

func header(name, description string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\n", strconv.Quote(name), strconv.Quote(description))
}

// Placebo returns guidance of the same kind and length as s that teaches
// nothing, to tell the effect of its content from that of having any.
func Placebo(s *Skill) *Skill {
	// The name tells placebos apart, and does not tell the agent its condition.
	name, head := fmt.Sprintf("working-notes-%04x", crc32.ChecksumIEEE([]byte(s.Name))&0xffff), ""
	if s.Kind == record.Skill {
		head = header(name, strings.TrimSpace(filler("Notes on this workspace. ", len(s.Description))))
	} else {
		name += ".md"
	}
	placebo := fromText(s.Kind, name, head+filler("# Notes\n\n", len(s.Text)-len(head)-1)+"\n")
	placebo.Origin.Source = "placebo"
	return placebo
}

// neutral sentences are true of any project, and ask for nothing.
var neutral = []string{
	"A project is made of files, which are kept in folders.",
	"Some files are long and others are short.",
	"Each file has a name, and most names end in an extension.",
	"A folder may hold other folders.",
	"People add files over time, and now and then remove one.",
	"Text is arranged in lines, and lines are made of characters.",
	"Two projects seldom have the same layout.",
	"A file has a size, which is counted in bytes.",
	"Older files and newer files often sit side by side.",
	"Names were chosen by whoever made the file.",
	"The order of files in a folder carries no meaning.",
}

// filler continues start with neutral sentences up to size bytes.
func filler(start string, size int) string {
	var b strings.Builder
	b.WriteString(start)
	for i := 0; b.Len() < size; i++ {
		b.WriteString(neutral[i%len(neutral)] + " ")
	}
	return b.String()[:max(size, len(start))]
}

// FromComponents returns the guidance behind the components of a condition. A
// component that this package did not load is made from the text that it describes.
func FromComponents[C interface{ Guidance() record.Guidance }](components []C) ([]*Skill, error) {
	all := make([]*Skill, len(components))
	for i, c := range components {
		if loaded, ok := any(c).(*Skill); ok {
			all[i] = loaded
			continue
		}
		g := c.Guidance()
		made, err := FromText(g.Kind, g.Name, g.Text)
		if err != nil {
			return nil, err
		}
		all[i] = made
	}
	return all, nil
}
