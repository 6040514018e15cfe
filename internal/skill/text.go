package skill

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/record"
)

// FromText makes guidance that has no folder. A skill with no front matter is
// given some, since agents would drop it.
func FromText(kind record.GuidanceKind, name, text string) (*Skill, error) {
	if guidance.Of(kind) == (guidance.Kind{}) {
		return nil, fmt.Errorf("the guidance %s is of the unknown kind %q", name, kind)
	}
	text = strings.ToValidUTF8(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"), "\ufffd")
	if strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("the guidance %s is empty", name)
	}
	name = filetree.SafeName(name, "guide")
	if guidance.Of(kind).Listed {
		text = strings.TrimLeft(text, "\n")
		if !strings.HasPrefix(text, "---") {
			text = header(name, cmp.Or(firstParagraph(text), "How to use "+name+".")) + text
		}
	}
	return fromText(kind, name, text), nil
}

func fromText(kind record.GuidanceKind, name, text string) *Skill {
	s := &Skill{Kind: kind, Name: name}
	s.parse(text, name)
	_ = s.loadFiles() // with no folder it reads nothing, and cannot fail
	return s
}

func header(name, description string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\n", strconv.Quote(name), strconv.Quote(description))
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
