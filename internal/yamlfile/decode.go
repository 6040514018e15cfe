package yamlfile

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// Decode fills in the value that out points to, by its JSON tags, and ignores
// unknown keys. Beyond what encoding/json does:
//
//   - a list may be written as its only item;
//   - text keeps its spelling, so 1.10 is "1.10";
//   - a struct that is an encoding.TextUnmarshaler may also be written as a map;
//   - a field of type Value keeps its part undecoded;
//   - a key that is given twice is an error, as is text of which YAML drops a part.
func (v Value) Decode(out any) error {
	return decoder{}.decode(v, reflect.ValueOf(out).Elem(), cmp.Or(v.key, "the value"))
}

// DecodeStrict is Decode, with unknown keys as errors. Keys that start with
// "x-" stay free, to hold anchors.
func (v Value) DecodeStrict(out any) error {
	return decoder{strict: true}.decode(v, reflect.ValueOf(out).Elem(), cmp.Or(v.key, "the value"))
}

type decoder struct{ strict bool }

// decode sets out from v, which the user knows by the given key.
func (d decoder) decode(v Value, out reflect.Value, key string) error {
	switch out := out.Addr().Interface().(type) {
	case *Value:
		*out = v
		return nil
	case *json.RawMessage:
		var b bytes.Buffer
		v.appendJSON(&b)
		*out = b.Bytes()
		return nil
	}
	if err := v.checkUnquoted(key); err != nil {
		return err
	}
	if v.IsNull() {
		setPlace(v, out)
		return nil
	}
	if short, ok := out.Addr().Interface().(encoding.TextUnmarshaler); ok && v.IsText() {
		setPlace(v, out)
		if err := short.UnmarshalText([]byte(v.Text())); err != nil {
			return v.Place().Errorf("%s: %w", key, err)
		}
		return nil
	}
	switch out.Kind() {
	case reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		return d.decode(v, out.Elem(), key)
	case reflect.Slice:
		return d.list(v, out, key)
	case reflect.Map, reflect.Struct:
		return d.entries(v, out, key)
	default:
		return scalar(v, out, key)
	}
}

func (d decoder) list(v Value, out reflect.Value, key string) error {
	items := v.Items()
	out.Set(reflect.MakeSlice(out.Type(), len(items), len(items)))
	for i, item := range items {
		if item.IsNull() {
			return item.Place().Errorf("%s has an empty item", key)
		}
		if err := d.decode(item, out.Index(i), "an item of "+key); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) entries(v Value, out reflect.Value, key string) error {
	if !v.IsMap() {
		return v.Place().Errorf("%s must be keys with values, not %s", key, v.describe())
	}
	set := d.mapEntry
	if out.Kind() == reflect.Map {
		out.Set(reflect.MakeMap(out.Type()))
	} else {
		fields := Fields(out.Type())
		set = func(entry Entry, out reflect.Value) error { return d.field(entry, out, fields) }
	}
	setPlace(v, out)
	seen := map[string]int{}
	for _, entry := range v.Entries() {
		if line, ok := seen[entry.Key]; ok {
			return entry.Place.Errorf("%q is given twice, first on line %d", entry.Key, line)
		}
		seen[entry.Key] = entry.Place.Line
		if err := set(entry, out); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) mapEntry(entry Entry, out reflect.Value) error {
	item := reflect.New(out.Type().Elem()).Elem()
	err := d.decode(entry.Value, item, entry.Key)
	out.SetMapIndex(reflect.ValueOf(entry.Key), item)
	return err
}

func (d decoder) field(entry Entry, out reflect.Value, fields []Field) error {
	for _, field := range fields {
		if field.Key == entry.Key {
			return d.decode(entry.Value, out.FieldByIndex(field.Index), entry.Key)
		}
	}
	if !d.strict || strings.HasPrefix(entry.Key, "x-") {
		return nil
	}
	keys := make([]string, len(fields))
	for i, field := range fields {
		keys[i] = field.Key
	}
	if near := Nearest(entry.Key, keys); near != "" {
		return entry.Place.Errorf("unknown key %q; did you mean %q?", entry.Key, near)
	}
	return entry.Place.Errorf("unknown key %q; the keys here are %s", entry.Key, strings.Join(keys, ", "))
}

func setPlace(v Value, out reflect.Value) {
	if out.Kind() != reflect.Struct {
		return
	}
	for i := range out.NumField() {
		if out.Field(i).Type() == reflect.TypeFor[Place]() {
			out.Field(i).Set(reflect.ValueOf(v.Place()))
		}
	}
}

func scalar(v Value, out reflect.Value, key string) error {
	switch kind := out.Kind(); {
	case kind == reflect.Bool:
		switch strings.ToLower(v.Text()) {
		case "true", "yes":
			out.SetBool(true)
		case "false", "no":
		default:
			return v.Place().Errorf("%s must be true or false, not %s", key, v.describe())
		}
	case kind == reflect.Float64:
		n, err := strconv.ParseFloat(v.Text(), 64)
		if err != nil || math.IsInf(n, 0) || math.IsNaN(n) {
			return v.Place().Errorf("%s must be a number such as 2 or 0.5, not %s", key, v.describe())
		}
		out.SetFloat(n)
	case !v.IsText():
		return v.Place().Errorf("%s must be text, not %s; put quotes around text that holds \": \" or starts with [ or {", key, v.describe())
	case kind != reflect.String:
		return v.Place().Errorf("%s cannot be %s", key, v.describe())
	default:
		out.SetString(v.Text())
	}
	return nil
}

func (v Value) describe() string {
	switch {
	case v.IsMap():
		return "keys with values"
	case v.IsList():
		return "a list"
	}
	return strconv.Quote(v.Text()[:min(len(v.Text()), 60)])
}
