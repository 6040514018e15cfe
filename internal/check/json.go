package check

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/record"
)

// jsonKind asks that a JSON file has a value at some path.
var jsonKind = kind{
	key:      "json",
	field:    func(c record.Check) any { return c.JSON },
	subject:  func(c record.Check) string { return c.JSON.File + " " + c.JSON.Path },
	validate: func(c *record.Check) error { return CleanWorkPath(&c.JSON.File) },
	inspect: func(c record.Check, ws Workspace) record.CheckResult {
		return checkFile(ws, c.JSON.File, func(text string) record.CheckResult { return hasValue(text, *c.JSON) })
	},
	wants: func(c record.Check) []string { return leaves(gjson.ParseBytes(c.JSON.Equals)) },
}

func hasValue(text string, want record.JSONValue) record.CheckResult {
	// encoding/json validates the text, because gjson neither bounds the depth nor says where an error is.
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return evidence.Decided(false, "%s is not JSON: %v", want.File, err)
	}
	got := gjson.Parse(text)
	path := strings.NewReplacer("[", ".", "]", "").Replace(want.Path)
	path = strings.TrimPrefix(strings.TrimPrefix(path, "$."), ".")
	if path != "" && path != "$" {
		// A key may hold dots itself, or what gjson would take for a query.
		if whole := got.Get(gjson.Escape(want.Path)); whole.Exists() {
			got = whole
		} else {
			for key := range strings.SplitSeq(path, ".") {
				got = got.Get(gjson.Escape(key))
			}
		}
	}
	if !got.Exists() {
		return evidence.Decided(false, "%s has no %s", want.File, want.Path)
	}
	where, shown := cmp.Or(want.Path, "the value"), clip.Ends(strings.TrimSpace(got.Raw), 200)
	if want.Equals != nil && !sameValue(got, gjson.ParseBytes(want.Equals)) {
		return evidence.Decided(false, "%s: %s is %s, not %s", want.File, where, shown, want.Equals)
	}
	return evidence.Decided(true, "%s: %s is %s", want.File, where, shown)
}

// sameValue ignores the order of keys and the spelling of numbers, but not the
// last digits of an integer too long for a float.
func sameValue(a, b gjson.Result) bool {
	switch {
	case a.Type != b.Type || a.IsArray() != b.IsArray():
		return false
	case a.IsArray():
		return slices.EqualFunc(a.Array(), b.Array(), sameValue)
	case a.IsObject():
		return maps.EqualFunc(a.Map(), b.Map(), sameValue)
	case a.Type == gjson.Number:
		return a.Num == b.Num && (a.Num == 0 || a.Raw == b.Raw || strings.ContainsAny(a.Raw+b.Raw, ".eE"))
	}
	return a.Str == b.Str
}

// leaves returns the strings and numbers in a JSON value.
func leaves(value gjson.Result) []string {
	if !value.IsObject() && !value.IsArray() {
		return []string{value.String()}
	}
	var texts []string
	for _, part := range value.ForEach {
		texts = append(texts, leaves(part)...)
	}
	return texts
}
