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
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(".-_", r) })
	if slices.ContainsFunc(words, isTemplateWord) || slices.Contains([]string{".md", ".ts", ".py", ".go"}, path.Ext(name)) {
		return false
	}
	if rest, ok := strings.CutPrefix(name, ".env"); ok {
		rest = strings.TrimPrefix(rest, "rc")
		return rest == "" || strings.ContainsAny(rest[:1], ".-_")
	}
	for _, ending := range []string{".local", ".bak"} {
		name = strings.TrimSuffix(name, ending)
	}
	return strings.HasSuffix(name, ".env") || name == ".flaskenv" || strings.HasPrefix(name, ".dev.vars")
}

func isTemplateWord(word string) bool {
	return slices.Contains([]string{"example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema"}, word)
}
