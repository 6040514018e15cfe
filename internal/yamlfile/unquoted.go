package yamlfile

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// Commented reports whether v is unquoted text that a "#" cuts short.
func (v Value) Commented() bool { return v.IsText() && v.node.Style == 0 && v.node.LineComment != "" }

// checkUnquoted refuses unquoted text of which YAML would drop a part that was
// probably meant: the "!" of "! grep x", or the end of "Fix issue #12".
func (v Value) checkUnquoted(key string) error {
	switch {
	case !v.IsText():
	case strings.HasPrefix(v.node.Tag, "!") && !strings.HasPrefix(v.node.Tag, "!!"):
		return v.Place().Errorf("%s starts with %s, which YAML drops as a tag; put quotes around the whole text", key, v.node.Tag)
	// People put a space after the # of a comment. Without one, as in "#12", it was
	// probably meant as text.
	case v.Commented() && !strings.HasPrefix(strings.TrimLeft(v.node.LineComment, "#")+" ", " "):
		return v.Place().Errorf("YAML ends %s before %.60q; put the text in quotes, or a space after a comment's #", key, v.node.LineComment)
	}
	return nil
}

// keepBareTags marks the values that start with "! ", such as "! grep x", with the tag
// "!", so that checkUnquoted can refuse them. The library drops that tag without
// trace, so it is found in the text, by the value's position.
func keepBareTags(root *yaml.Node, text string) {
	type position struct{ line, column int }
	bare, line := map[position]bool{}, 0
	for source := range strings.Lines(text) {
		line++
		column := 0
		for i, r := range source {
			column++
			if r == '!' && strings.HasPrefix(source[i:], "! ") && startsValue(source[:i]) {
				bare[position{line, column}] = true
			}
		}
	}
	for todo := []*yaml.Node{root}; len(todo) > 0 && len(bare) > 0; todo = append(todo[1:], todo[0].Content...) {
		if n := todo[0]; n.Kind == yaml.ScalarNode && bare[position{n.Line, n.Column}] {
			n.Tag = "!"
		}
	}
}

// startsValue reports whether a value can follow this start of a line.
func startsValue(before string) bool {
	before = strings.TrimRight(before, " \t")
	return before == "" || strings.ContainsAny(before[len(before)-1:], ":-[,")
}
