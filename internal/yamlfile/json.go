package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// isJSON picks the parser. The YAML library refuses some JSON, such as an
// emoji written as two \u escapes.
func isJSON(file, text string) bool {
	return strings.EqualFold(filepath.Ext(file), ".json") && strings.TrimSpace(text) != "" || json.Valid([]byte(text))
}

func parseJSON(file, text string) (*yaml.Node, error) {
	if !utf8.ValidString(text) {
		return nil, fmt.Errorf("%s: not UTF-8; save the file as UTF-8", file)
	}
	var syntax *json.SyntaxError
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); errors.As(err, &syntax) {
		return nil, jsonError(file, text, syntax)
	}
	p := jsonParser{Decoder: json.NewDecoder(strings.NewReader(text)), text: text, line: 1}
	p.UseNumber()
	return p.value()
}

// A jsonParser builds the tree that the YAML library would.
type jsonParser struct {
	*json.Decoder
	text   string
	offset int64
	line   int // at offset
}

func (p *jsonParser) value() (*yaml.Node, error) {
	token, err := p.Token()
	if err != nil {
		return nil, err
	}
	p.line += strings.Count(p.text[p.offset:p.InputOffset()], "\n")
	p.offset = p.InputOffset()
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line}
	switch token := token.(type) {
	case json.Delim:
		return node, p.children(node, token)
	case string:
		node.Tag, node.Value = "!!str", token
	case json.Number:
		node.Tag, node.Value = "!!float", token.String()
	case bool:
		node.Tag, node.Value = "!!bool", strconv.FormatBool(token)
	default:
		node.Tag = "!!null"
	}
	return node, nil
}

func (p *jsonParser) children(node *yaml.Node, open json.Delim) error {
	node.Kind = yaml.MappingNode
	if open == '[' {
		node.Kind = yaml.SequenceNode
	}
	for p.More() {
		child, err := p.value()
		if err != nil {
			return err
		}
		node.Content = append(node.Content, child)
	}
	_, err := p.Token()
	return err
}

// appendJSON writes v as compact JSON. Numbers keep the digits they were given.
func (v Value) appendJSON(b *bytes.Buffer) {
	switch {
	case v.IsList():
		b.WriteByte('[')
		for i, item := range v.Items() {
			if i > 0 {
				b.WriteByte(',')
			}
			item.appendJSON(b)
		}
		b.WriteByte(']')
	case v.IsMap():
		b.WriteByte('{')
		for i, entry := range v.Entries() {
			if i > 0 {
				b.WriteByte(',')
			}
			b.Write(jsonString(entry.Key))
			b.WriteByte(':')
			entry.Value.appendJSON(b)
		}
		b.WriteByte('}')
	case v.IsNull():
		b.WriteString("null")
	case v.node.ShortTag() == "!!bool" && strings.EqualFold(v.Text(), "true"):
		b.WriteString("true")
	case v.node.ShortTag() == "!!bool":
		b.WriteString("false")
	case v.node.ShortTag() != "!!str" && json.Valid([]byte(v.Text())):
		b.WriteString(v.Text())
	default:
		b.Write(jsonString(v.Text()))
	}
}

func jsonString(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}
