package check

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/record"
)

func hasValue(text string, want record.JSONValue) record.CheckResult {
	// Unlike gjson's, this check bounds the depth and says where it went wrong.
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return decided(false, "%s is not JSON: %v", want.File, err)
	}
	got := gjson.Parse(text)
	path := strings.NewReplacer("[", ".", "]", "").Replace(want.Path)
	if path = strings.TrimPrefix(strings.TrimPrefix(path, "$."), "."); path != "" && path != "$" {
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
		return decided(false, "%s has no %s", want.File, want.Path)
	}
	where, shown := cmp.Or(want.Path, "the value"), clip.Ends(strings.TrimSpace(got.Raw), 200)
	if want.Equals != nil && !sameValue(got, gjson.ParseBytes(want.Equals)) {
		return decided(false, "%s: %s is %s, not %s", want.File, where, shown, want.Equals)
	}
	return decided(true, "%s: %s is %s", want.File, where, shown)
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
