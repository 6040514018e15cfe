package spec

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/record"
)

// Stored returns s, which was typed in the current folder, as the results folder dir keeps it.
func Stored(s record.Spec, dir string) record.Spec { return Relocate(MarkPaths(s, "."), ".", dir) }

// WithoutSecrets blanks in s the values of its variables, the keys in its
// commands, and whatever else known recognises.
func WithoutSecrets(s record.Spec, known *secret.Scrubber) record.Spec {
	return rewrite(s, func(f setting, text string) string {
		switch f.holds {
		case holdsVariable:
			return secret.WithoutValue(text)
		case holdsCommand:
			// A login in a command is blanked and not removed, so that a resume
			// notices the gap and does not run a different command.
			return known.String(secret.New(secret.InCommand(text)...).String(text))
		}
		return known.String(secret.WithoutLogins(text))
	})
}

// CommandLine returns the arguments that would repeat s, for showing to readers.
func CommandLine(s record.Spec) []string {
	var line []string
	if s.Command != Run {
		line = append(line, s.Command)
	}
	if s.Trigger.Source != "" {
		line = append(line, s.Trigger.Source)
	}
	for _, f := range settings(&s) {
		if f.flag != Source && !f.value.IsZero() {
			line = append(line, f.arguments()...)
		}
	}
	return line
}

func (f setting) arguments() []string {
	values := f.texts()
	switch v := f.value.Interface().(type) {
	case string, []string:
	case bool:
		if f.flag != "runs" {
			return []string{"--" + f.flag}
		}
		values = []string{"auto"}
	case float64:
		values = []string{strconv.FormatFloat(v, 'f', -1, 64)}
	case map[string]record.Price:
		for _, model := range slices.Sorted(maps.Keys(v)) {
			values = append(values, priceText(model, v[model]))
		}
	default:
		values = []string{fmt.Sprint(v)}
	}
	var arguments []string
	for _, value := range values {
		arguments = append(arguments, "--"+f.flag+"="+value)
	}
	return arguments
}

func priceText(model string, p record.Price) string {
	if model != "" {
		model += ":"
	}
	return fmt.Sprintf("%sinput=%v,output=%v,cache_read=%v,cache_write=%v", model, p.Input, p.Output, p.CacheRead, p.CacheWrite)
}
