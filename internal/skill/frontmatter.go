package skill

import (
	"strconv"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/yamlfile"
)

// frontMatter is the YAML at the top of a SKILL.md. Its lines are numbered as
// in the file.
type frontMatter struct {
	yamlfile.Value
	problems []Problem // for which agents drop the skill
}

func (f frontMatter) text(key string) string { return strings.TrimSpace(f.Get(key).Text()) }

// splitFrontMatter parts a SKILL.md into its front matter and its body. It accepts
// what the most forgiving agent does, and records what stricter ones would refuse.
func splitFrontMatter(text string) (f frontMatter, body string) {
	lead := len(text) - len(strings.TrimLeft(text, " \t\n"))
	first, rest, _ := strings.Cut(text[lead:], "\n")
	if !isFence(first) {
		f.add(failure(1, "front-matter", "there is no front matter, so agents drop the skill; start the file with a name and a description between two --- lines"))
		return f, text
	}
	if lead > 0 {
		f.add(warning(1, "front-matter", "the front matter does not start the file, for which some agents drop a skill; remove what comes before the first ---"))
	}
	end := 0
	for line := range strings.Lines(rest) {
		if isFence(line) {
			f.parse(strings.Repeat("\n", 1+strings.Count(text[:lead], "\n")) + rest[:end])
			return f, strings.TrimLeft(rest[end+len(line):], "\n")
		}
		end += len(line)
	}
	f.add(failure(1, "front-matter", "the front matter never ends, so agents drop the skill; close it with a --- line"))
	return f, text
}

func isFence(line string) bool { return strings.TrimRight(line, " \t\n") == "---" }

func (f *frontMatter) add(p Problem) { f.problems = append(f.problems, p) }

// maxFrontMatter bounds what is parsed, at about a hundred times a long description.
const maxFrontMatter = 128 << 10

func (f *frontMatter) parse(source string) {
	if len(source) > maxFrontMatter {
		f.add(failure(1, "front-matter", "the front matter is larger than the limit of %d KiB", maxFrontMatter>>10))
		return
	}
	if strings.Contains(source, ":\u00a0") {
		f.add(warning(1, "front-matter", "a colon is followed by a no-break space, for which agents drop a skill; type a plain one"))
		source = strings.ReplaceAll(source, ":\u00a0", ": ")
	}
	value, err := yamlfile.Parse(FileName, source)
	if err != nil {
		quoted, line := quoteValues(source)
		mended, errQuoted := yamlfile.Parse(FileName, quoted)
		if errQuoted != nil || line == 0 {
			f.add(failure(1, "front-matter", "the front matter is not YAML, so agents drop the skill: %v", err))
			return
		}
		value = mended
		f.add(warning(line, "front-matter", "a value holds a colon or other YAML syntax without quotes, for which some agents drop a skill; put it in quotes"))
	}
	f.Value = value
	seen := map[string]bool{}
	for _, entry := range f.Entries() {
		if seen[entry.Key] {
			f.add(warning(entry.Place.Line, "front-matter", "%q is given twice, for which some agents drop a skill", clip.Start(entry.Key, 64)))
			break
		}
		seen[entry.Key] = true
	}
	if description := f.Get("description"); description.IsList() || description.IsMap() {
		f.add(failure(description.Place().Line, "description", "the description is not text, so agents drop the skill; put it in quotes"))
	} else if f.text("description") == "" {
		f.add(failure(1, "description", "there is no description, so agents drop the skill; say what it does and when to use it"))
	}
	if f.text("name") == "" {
		f.add(warning(1, "name", "there is no name, for which some agents drop a skill; add the folder's name"))
	}
}

// maxEntries bounds the top-level keys that quoteValues tries one by one.
const maxEntries = 200

// quoteValues puts quotes around each top-level value that is not YAML as it
// stands, and returns the line of the first; 0 if there is none.
func quoteValues(source string) (quoted string, first int) {
	lines := strings.Split(source, "\n")
	for start, tried := 0, 0; start < len(lines) && tried < maxEntries; start++ {
		key, value, ok := strings.Cut(lines[start], ": ")
		if !ok || strings.ContainsAny(key, " \t#") {
			continue
		}
		end := start + 1
		for end < len(lines) && strings.HasPrefix(lines[end], " ") {
			end++
		}
		tried++
		if _, err := yamlfile.Parse(FileName, strings.Join(lines[start:end], "\n")); err == nil {
			continue
		}
		words := strings.Fields(value + " " + strings.Join(lines[start+1:end], " "))
		lines[start] = key + ": " + strconv.Quote(strings.Join(words, " "))
		clear(lines[start+1 : end])
		if first == 0 {
			first = start + 1
		}
	}
	return strings.Join(lines, "\n"), first
}
