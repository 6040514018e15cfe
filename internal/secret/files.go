package secret

import (
	"path"
	"slices"
	"strings"
)

// IsEnvFile reports whether a file of this name holds the values of variables,
// as .env, .env.local, prod.env and .envrc do. A template of one holds none, and
// neither does source code such as .env.d.ts.
func IsEnvFile(name string) bool {
	name = strings.TrimRight(strings.ToLower(name), "~")
	if isTemplate(name) || slices.Contains([]string{".md", ".ts", ".py", ".go"}, path.Ext(name)) {
		return false
	}
	if rest, ok := strings.CutPrefix(name, ".env"); ok {
		rest = strings.TrimPrefix(rest, "rc")
		return rest == "" || strings.ContainsAny(rest[:1], ".-_")
	}
	name = strings.TrimSuffix(name, ".bak")
	if base, ok := strings.CutSuffix(name, ".local"); ok {
		return strings.Contains(base+".", ".env.") || IsEnvFile(base)
	}
	return strings.HasSuffix(name, ".env") || name == ".flaskenv" || strings.HasPrefix(name, ".dev.vars")
}

var templateWords = []string{"example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema"}

// isTemplate reports whether a file's name marks it as a template. If the name
// also has the word "local", the later word decides: .env.dist.local is someone's
// filled-in copy of .env.dist, while .env.local.example is a template of .env.local.
func isTemplate(name string) bool {
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(".-_", r) })
	for _, word := range slices.Backward(words) {
		if word == "local" {
			return false
		}
		if slices.Contains(templateWords, word) {
			return true
		}
	}
	return false
}
