package services

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/tidwall/gjson"
)

// parseArguments turns the words after "mcp call SERVER.TOOL" into the tool's
// arguments. A word is name=value, name:value or a JSON object. schema is the
// tool's input schema.
func parseArguments(words []string, schema []byte) (map[string]json.RawMessage, error) {
	arguments := map[string]json.RawMessage{}
	for _, word := range words {
		if word == "--args" {
			continue
		}
		if strings.HasPrefix(word, "{") {
			var object map[string]json.RawMessage
			if err := json.Unmarshal([]byte(word), &object); err != nil {
				return nil, fmt.Errorf("argument %s is not a JSON object: %w", word, err)
			}
			maps.Copy(arguments, object)
			continue
		}
		i := strings.IndexAny(word, "=:")
		if i < 1 {
			return nil, fmt.Errorf("argument %q: write it as name=value", word)
		}
		name := strings.TrimPrefix(word[:i], "--")
		property := gjson.GetBytes(schema, "properties."+gjson.Escape(name))
		arguments[name] = coerce(word[i+1:], typesOf(property) == "string")
	}
	return arguments, nil
}

// typesOf returns the types that a property may have, but for null, with which
// schemas mark what is optional.
func typesOf(property gjson.Result) string {
	var types []string
	for _, kind := range property.Get("[type,anyOf.#.type]|@flatten").Array() {
		if kind.Str != "null" {
			types = append(types, kind.Str)
		}
	}
	return strings.Join(types, "|")
}

// coerce reads a value as JSON if it is that, unless the tool wants text: the
// id 1234 and the word true must reach such a tool as they were typed.
func coerce(value string, wantsText bool) json.RawMessage {
	if !wantsText && json.Valid([]byte(value)) {
		return json.RawMessage(value)
	}
	text, _ := json.Marshal(value)
	return text
}
