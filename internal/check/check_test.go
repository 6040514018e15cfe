package check

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/record"
)

// Every field of record.Check that asks something needs a kind, which must be able
// to decide it on the basis that record gives it.
func TestEveryFieldHasItsKind(t *testing.T) {
	common := []string{"name", "weight", "critical", "not", "guard"}
	for i, field := range reflect.VisibleFields(reflect.TypeFor[record.Check]()) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if slices.Contains(common, key) {
			continue
		}
		var c record.Check
		if value := reflect.ValueOf(&c).Elem().Field(i); value.Kind() == reflect.String {
			value.SetString("x")
		} else {
			value.Set(reflect.New(field.Type.Elem()))
		}
		k := kindOf(c)
		if k.key != key || (k.watch != nil) != (BasisOf(c) == ByTranscript) || (k.inspect != nil) != (BasisOf(c) == ByWorkspace) {
			t.Errorf("%s has the kind %q, and the basis %v", key, k.key, BasisOf(c))
		}
	}
}

func TestJSONValue(t *testing.T) {
	const file = `{"a": {"b": [1.0, {"c": null}]}, "x.y": "dot", "id": 9007199254740993, "n": "1", "q#": {"p": 1, "q": 2}}`
	for _, c := range []struct {
		path, equals string
		want         bool
	}{
		{"a.b.0", "1", true}, {"$.a.b[1].c", "null", true}, {"a.b.1.c", "", true}, {"x.y", `"dot"`, true}, {"q#", `{"q":2,"p":1}`, true}, {"", "", true},
		{"a.b.2", "", false}, {"a.d", "null", false}, {"n", "1", false}, {"id", "9007199254740992", false}, {"a.b", "[1]", false}, {"*", "", false},
	} {
		want := record.JSONValue{Path: c.path}
		if c.equals != "" {
			want.Equals = []byte(c.equals)
		}
		if r := hasValue(file, want); r.Passed != c.want {
			t.Errorf("%s equals %s: %s", c.path, c.equals, r.Evidence)
		}
	}
	if r := hasValue(`{"a": 1,}`, record.JSONValue{Path: "a"}); r.Passed || r.Score == nil {
		t.Errorf("a file that is not JSON: %+v", r)
	}
}
