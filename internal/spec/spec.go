// Package spec converts a record.Spec between the form that the user types and
// the form that a results folder stores, and merges the two on a resume.
//
// It finds the settings by reflection, from the tags of record.Spec. A new field
// is therefore stored, resumed, overridden and shown with no change here.
package spec

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/bench/bench/record"
)

// The values of record.Spec.Command.
const (
	Run     = "run"
	Trigger = "trigger"
	Improve = "improve"
)

// Source is the name of the setting that bench trigger takes as an argument, not as a flag.
const Source = "source"

// The values of the holds tag.
const (
	holdsPath     = "path"     // a local path, or else a name, URL or git revision
	holdsCommand  = "command"  // a shell command, in which a key may be written out
	holdsVariable = "variable" // NAME or NAME=value
)

// A setting is one field of a Spec.
type setting struct {
	flag  string
	holds string
	value reflect.Value
}

// settings returns the fields of s that flags set, in the order of their declaration.
func settings(s *record.Spec) []setting { return fieldsOf(reflect.ValueOf(s).Elem()) }

func fieldsOf(group reflect.Value) []setting {
	var all []setting
	for field, value := range group.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		flag := cmp.Or(field.Tag.Get("flag"), strings.ReplaceAll(key, "_", "-"))
		if value.Kind() == reflect.Struct {
			all = append(all, fieldsOf(value)...)
		} else if flag != "-" {
			all = append(all, setting{flag, field.Tag.Get("holds"), value})
		}
	}
	return all
}

// Field returns a pointer to the field of s that a flag sets, or nil if there is none.
func Field(s *record.Spec, flag string) any {
	for _, f := range settings(s) {
		if f.flag == flag {
			return f.value.Addr().Interface()
		}
	}
	return nil
}

// texts returns the setting's values if it is a string or a list of strings, and nil otherwise.
func (f setting) texts() []string {
	if text, ok := f.value.Interface().(string); ok && text != "" {
		return []string{text}
	}
	list, _ := f.value.Interface().([]string)
	return list
}

// rewrite returns a copy of s in which change has been applied to every string.
func rewrite(s record.Spec, change func(f setting, text string) string) record.Spec {
	for _, f := range settings(&s) {
		var changed []string
		for _, text := range f.texts() {
			changed = append(changed, change(f, text))
		}
		switch {
		case changed == nil:
		case f.value.Kind() == reflect.String:
			f.value.SetString(changed[0])
		default:
			f.value.Set(reflect.ValueOf(changed))
		}
	}
	return s
}
