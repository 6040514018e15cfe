package suites

import (
	"encoding"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/internal/yamlfile"
)

var update = flag.Bool("update", false, "rewrite docs/suite.schema.json")

const schemaFile = "../docs/suite.schema.json"

// A schemaMaker describes types as yamlfile decodes them.
type schemaMaker struct {
	t    *testing.T
	defs map[string]*jsonschema.Schema
}

func (m schemaMaker) of(t reflect.Type) *jsonschema.Schema {
	text := &jsonschema.Schema{Types: []string{"string", "number", "boolean"}}
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		return &jsonschema.Schema{}
	case t.Kind() == reflect.Pointer:
		return m.of(t.Elem())
	case t.Kind() == reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case t.Kind() == reflect.Float64:
		return &jsonschema.Schema{Type: "number"}
	case t.Kind() == reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: m.of(t.Elem())}
	case t.Kind() == reflect.Slice:
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "array", Items: m.of(t.Elem())}, m.of(t.Elem())}}
	case t.Kind() != reflect.Struct:
		return text
	}
	name := strings.ToLower(strings.TrimSuffix(t.Name(), "Entry"))
	m.defs[name] = m.object(t)
	ref := &jsonschema.Schema{Ref: "#/$defs/" + name}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{ref, {Type: "string"}}}
	}
	return ref
}

func (m schemaMaker) object(t reflect.Type) *jsonschema.Schema {
	s := &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		PatternProperties:    map[string]*jsonschema.Schema{"^x-": {}},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, field := range yamlfile.Fields(t) {
		property := m.of(field.Type)
		property.Description = field.Tag.Get("jsonschema")
		if property.Description == "" {
			m.t.Errorf("%s.%s has no description", t.Name(), field.Key)
		}
		s.Properties[field.Key], s.PropertyOrder = property, append(s.PropertyOrder, field.Key)
		if !strings.Contains(field.Tag.Get("json"), ",omit") {
			s.Required = append(s.Required, field.Key)
		}
	}
	return s
}

func makeSchema(t *testing.T) *jsonschema.Schema {
	m := schemaMaker{t, map[string]*jsonschema.Schema{}}
	s := m.object(reflect.TypeFor[suiteFile]())
	s.Schema, s.Title, s.Defs = "https://json-schema.org/draft/2020-12/schema", "bench suite", m.defs
	return s
}

func TestSchemaIsCurrent(t *testing.T) {
	want, err := json.MarshalIndent(makeSchema(t), "", "  ")
	must(t, err)
	want = append(want, '\n')
	if *update {
		must(t, os.WriteFile(schemaFile, want, 0o644))
	}
	got, err := textfile.Read(schemaFile)
	must(t, err)
	if got != string(want) {
		t.Errorf("%s is out of date; run: go test ./suites -update", schemaFile)
	}
}

func TestSchemaAgreesWithTheLoader(t *testing.T) {
	schema, err := makeSchema(t).Resolve(nil)
	must(t, err)
	validate := func(text string) error {
		doc, err := yamlfile.Parse("suite.yaml", text)
		must(t, err)
		var raw json.RawMessage
		var value any
		must(t, doc.Decode(&raw))
		must(t, json.Unmarshal(raw, &value))
		return schema.Validate(value)
	}
	starter, err := textfile.Read("../internal/workflow/starter/starter.yaml")
	must(t, err)
	good := []string{starter, everything["suite.yaml"]}
	for _, name := range Builtin() {
		text, err := textfile.Read(filepath.Join("builtin", name, "suite.yaml"))
		must(t, err)
		good = append(good, text)
	}
	for _, text := range good {
		if err := validate(text); err != nil {
			t.Errorf("%v in:\n%s", err, text)
		}
	}
	for _, text := range []string{"name: x", "tasks: [{promt: x}]", "tasks: [{prompt: x, checks: [{weight: heavy}]}]"} {
		if validate(text) == nil {
			t.Errorf("the schema accepts %s", text)
		}
	}
}
