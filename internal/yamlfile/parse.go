// Package yamlfile reads YAML and JSON that people write into Go values, with errors
// that give the file, the line and what was probably meant.
//
// The YAML library only parses. Decoding is done here, because the library's decoder
// ignores JSON tags, cannot suggest a key, and cannot tell which parts of a file were
// never read.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bench/bench/internal/textfile"
)

// The limits on a document, with its aliases written out.
const (
	maxDepth  = 64
	maxValues = 1_000_000
)

// A Place is where a value was written. A struct field of this type is filled
// in with the place of the struct.
type Place struct {
	File string
	Line int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Errorf formats an error that starts with the place.
func (p Place) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// A Value is a part of a parsed file. The zero Value is an absent one.
type Value struct {
	file string
	node *yaml.Node
	key  string // by which Get found it

	read map[*yaml.Node]bool // the scalars whose text was asked for; nil unless Tracked
}

// Read parses the file at path.
func Read(path string) (Value, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return Value{}, err
	}
	return Parse(path, text)
}

// Parse parses the text of the named file. An empty text gives an absent Value.
func Parse(file, text string) (Value, error) {
	node, err := parse(file, text)
	if err != nil || node == nil {
		return Value{}, err
	}
	limit := sizeLimit{values: maxValues, bytes: 4 * textfile.MaxSize}
	if err := limit.count(node, 0); err != nil {
		return Value{}, fmt.Errorf("%s: %w", file, err)
	}
	return Value{file: file}.at(node), nil
}

func parse(file, text string) (*yaml.Node, error) {
	// A parsed tree takes a hundred times the memory of its text. So the values are
	// counted roughly, by their punctuation, before the text is parsed.
	marks := 0
	for _, mark := range []string{"\n", ",", ":", "[", "{", "- "} {
		marks += strings.Count(text, mark)
	}
	if marks > maxValues {
		return nil, fmt.Errorf("%s: %w", file, errTooMany)
	}
	if isJSON(file, text) {
		return parseJSON(file, text)
	}
	var first *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return first, nil
		case err != nil:
			return nil, yamlError(file, text, err)
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case first != nil:
			return nil, Place{file, doc.Line}.Errorf("a second document starts here; remove the --- line, or give it a file of its own")
		default:
			first = doc.Content[0]
			keepBareTags(first, text)
		}
	}
}

var (
	errTooMany = fmt.Errorf("more than the limit of %d values or lines", maxValues)
	errTooDeep = fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)
)

// A sizeLimit holds how many more values and bytes a document may have, with its
// aliases expanded. Once a document has passed this check, no later walk of it can
// meet a cycle of aliases, or take too long.
type sizeLimit struct{ values, bytes int }

func (b *sizeLimit) count(n *yaml.Node, depth int) error {
	b.values--
	b.bytes -= len(n.Value)
	switch {
	case depth > maxDepth:
		return errTooDeep
	case b.values < 0:
		return fmt.Errorf("with its aliases written out, it has %w", errTooMany)
	case b.bytes < 0:
		return fmt.Errorf("with its aliases written out, it is larger than the limit of %d MiB", 4*textfile.MaxSize>>20)
	case n.Kind == yaml.AliasNode:
		return b.count(n.Alias, depth+1)
	}
	for _, child := range n.Content {
		if err := b.count(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}
