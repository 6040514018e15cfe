// Package loose decodes the JSON that agents print, in which the same field may
// have another type from one event or release to the next. Its helpers give an
// empty value for an unexpected type, so that one odd field does not cost a whole event.
package loose

import (
	"slices"

	json "github.com/goccy/go-json"
)

// Unmarshal is json.Unmarshal. On real transcripts this library was twice as fast as the next.
func Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v) }

// Raw is a value whose type varies, or that is passed on as it is.
type Raw = json.RawMessage

// Fields is a JSON object whose values are not yet decoded.
type Fields map[string]Raw

// Has reports whether all the keys are present.
func (f Fields) Has(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return f[key] == nil })
}

// Is reports whether the value at key is one of the given strings.
func (f Fields) Is(key string, values ...string) bool { return slices.Contains(values, f.Text(key)) }

// Text returns the first of the keys' values that is a string, and not empty.
func (f Fields) Text(keys ...string) string {
	for _, key := range keys {
		var s string
		if v := f[key]; len(v) > 0 && v[0] == '"' && Unmarshal(v, &s) == nil && s != "" {
			return s
		}
	}
	return ""
}

// Text is text that is given as a string, or as a list of blocks with a "text" field. A value
// of any other shape decodes as "".
type Text string

func (c *Text) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		return Unmarshal(data, (*string)(c))
	}
	var blocks []struct {
		Text string `json:"text"`
	}
	if Unmarshal(data, &blocks) == nil {
		var text []byte
		for _, b := range blocks {
			if len(text) > 0 && b.Text != "" {
				text = append(text, '\n')
			}
			text = append(text, b.Text...)
		}
		*c = Text(text)
	}
	return nil
}

// Object returns the fields of a JSON object, or none if input is anything else.
func Object(input Raw) Fields {
	var args Fields
	_ = Unmarshal(input, &args) // on failure it stays empty
	return args
}
