package skill

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/yamlfile"
)

// A Mention is a way in which one skill refers to another.
type Mention string

// The ways to refer to a skill.
const (
	ByDependency Mention = "dependency" // listed in the front matter
	ByName       Mention = "name"
	ByPath       Mention = "path"
)

// A nameIndex maps each skill's name, and its folder's name with "/" added, to its
// node. The keys are in lower case.
type nameIndex map[string]string

func newNameIndex(byName map[string][]*Skill) nameIndex {
	index := nameIndex{}
	for name, group := range byName {
		for _, s := range group {
			if folder := strings.ToLower(folderName(s.Dir)) + "/"; index[folder] == "" || name < index[folder] {
				index[folder] = name
			}
		}
		if lower := strings.ToLower(name); name > index[lower] {
			index[lower] = name
		}
	}
	return index
}

// nameToken takes in hyphens and dots, so that neither pdf-forms nor form.pdf
// holds the name pdf.
var nameToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[.-]*[\pL\pN]+(?:[._-]+[\pL\pN]+)*`) })

// mentionsBy returns how the copies of one skill mention each other skill.
func (index nameIndex) mentionsBy(copies []*Skill) map[string][]Mention {
	found := map[string][]Mention{}
	add := func(to string, how Mention) {
		if to != "" && to != copies[0].Name && !slices.Contains(found[to], how) {
			found[to] = append(found[to], how)
			slices.Sort(found[to])
		}
	}
	for _, s := range copies {
		for _, word := range dependencies(s.front.Value, false) {
			add(index[strings.ToLower(word)], ByDependency)
		}
		text := withoutOwnName(s.Description+"\n"+s.Body, s.Name)
		for _, at := range nameToken().FindAllStringIndex(text, -1) {
			add(index.lookUp(text[:at[0]], text[at[0]:at[1]], text[at[1]:]))
		}
	}
	return found
}

// lookUp returns the skill that a word refers to, given the text around it.
func (index nameIndex) lookUp(before, word, after string) (string, Mention) {
	lower := strings.ToLower(word)
	if strings.HasSuffix(before, "skills/") || strings.HasSuffix(before, "../") || strings.HasPrefix(after, "/"+FileName) {
		if name := index[lower+"/"]; name != "" {
			return name, ByPath
		}
		return index[lower], ByPath
	}
	// A one-word name in another letter case, such as PDF or Review, is usually an
	// ordinary word. It counts only if "skill" follows it.
	if name := index[lower]; word == name || strings.Contains(word, "-") ||
		strings.HasPrefix(strings.ToLower(clip.Start(strings.TrimLeft(clip.Start(after, 16), "`*_\"' "), 5)), "skill") {
		return name, ByName
	}
	return "", ByName
}

// withoutOwnName blanks a name where it is spelt with spaces, as in a title.
func withoutOwnName(text, name string) string {
	if !strings.Contains(name, "-") {
		return text
	}
	return regexp.MustCompile(`(?i)\b`+strings.ReplaceAll(regexp.QuoteMeta(name), "-", " ")+`\b`).ReplaceAllString(text, " ")
}

var dependencyKeys = []string{"dependencies", "requires", "uses", "depends_on", "depends-on", "related", "related-skills", "related_skills"}

// dependencies returns the words under those keys, at any depth of v.
func dependencies(v yamlfile.Value, under bool) []string {
	var words []string
	switch {
	case v.IsMap():
		for _, entry := range v.Entries() {
			if under {
				words = append(words, entry.Key)
			}
			words = append(words, dependencies(entry.Value, under || slices.Contains(dependencyKeys, entry.Key))...)
		}
	case v.IsList():
		for _, item := range v.Items() {
			words = append(words, dependencies(item, under)...)
		}
	case under:
		words = nameToken().FindAllString(v.Text(), -1)
	}
	return words
}
