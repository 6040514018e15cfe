package agent

import (
	"slices"

	json "github.com/goccy/go-json"
)

// A stream is one output format.
type stream struct {
	name string
	// knows reports whether an event is one that the decoder reads, and of no
	// other format. The first such event decides a transcript's format.
	knows func(fields) bool
	open  func(*fold) decoder
}

// streams lists the formats.
func streams() []stream {
	return []stream{
		claudeStream(), codexStream(), geminiStream(), opencodeStream(), agyStream(), atifStream(),
		benchStream(), acpStream(),
	}
}

// A decoder folds the events of one transcript. It keeps the fold's trace up
// to date as it goes, and keeps no more of the past than it must.
type decoder interface {
	// event reads one JSON object, which it must not keep. It changes nothing
	// if it returns an error, and passes over events that it does not know.
	event(line []byte) error
	// finish is called once, when the transcript has ended.
	finish()
}

// unmarshal decodes every event. Of the libraries measured on real
// transcripts, this one was twice as fast as the next.
func unmarshal(data []byte, v any) error { return json.Unmarshal(data, v) }

// rawJSON is a value whose type varies, or that is passed on as it is.
type rawJSON = json.RawMessage

// fields is a JSON object whose values are not yet decoded.
type fields map[string]rawJSON

// has reports whether all the keys are present.
func (f fields) has(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return f[key] == nil })
}

// is reports whether the value at key is one of the given strings.
func (f fields) is(key string, values ...string) bool { return slices.Contains(values, f.text(key)) }

// text returns the first of the keys' values that is a string, and not empty.
func (f fields) text(keys ...string) string {
	for _, key := range keys {
		var s string
		if v := f[key]; len(v) > 0 && v[0] == '"' && unmarshal(v, &s) == nil && s != "" {
			return s
		}
	}
	return ""
}

// content is text that is given as a string, or as a list of blocks that may
// each have some. Anything else has no text.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		return unmarshal(data, (*string)(c))
	}
	var blocks []struct {
		Text string `json:"text"`
	}
	if unmarshal(data, &blocks) == nil {
		var text []byte
		for _, b := range blocks {
			if len(text) > 0 && b.Text != "" {
				text = append(text, '\n')
			}
			text = append(text, b.Text...)
		}
		*c = content(text)
	}
	return nil
}
