package render

import (
	"bytes"
	"encoding/json"
	"io"
)

// A JSON encodes values with Clean applied to every string in them. To clean the encoded text
// as a whole would miss secrets that are escaped, and could remove a closing quote. The zero
// value is ready to use.
type JSON struct {
	Indent bool
	// known holds short literals that are clean; keys and names recur in every run.
	known map[string]bool
}

// WriteJSON writes v, indented and Clean.
func WriteJSON(w io.Writer, v any) error {
	data, err := (&JSON{Indent: true}).Marshal(v)
	if err == nil {
		_, err = w.Write(append(data, '\n'))
	}
	return err
}

// Marshal encodes v.
func (j *JSON) Marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if j.Indent {
		enc.SetIndent("", "  ")
	}
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	data := bytes.TrimSpace(buf.Bytes())
	out := make([]byte, 0, len(data))
	for {
		start := bytes.IndexByte(data, '"')
		if start < 0 {
			return append(out, data...), nil
		}
		end := start + literalLen(data[start:])
		literal, err := j.clean(data[start:end])
		if err != nil {
			return nil, err
		}
		out = append(append(out, data[:start]...), literal...)
		data = data[end:]
	}
}

// literalLen returns the length of the string literal that starts valid JSON.
func literalLen(data []byte) int {
	i := 1
	for ; data[i] != '"'; i++ {
		if data[i] == '\\' {
			i++
		}
	}
	return i + 1
}

func (j *JSON) clean(literal []byte) ([]byte, error) {
	if j.known[string(literal)] {
		return literal, nil
	}
	var text string
	if err := json.Unmarshal(literal, &text); err != nil {
		return nil, err
	}
	if cleaned := Clean(text); cleaned != text {
		return json.Marshal(cleaned)
	}
	if j.known == nil {
		j.known = map[string]bool{}
	}
	if len(literal) <= 64 && len(j.known) < 4096 {
		j.known[string(literal)] = true
	}
	return literal, nil
}
