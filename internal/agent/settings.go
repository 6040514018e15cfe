package agent

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/textfile"
)

// settings is a CLI's own configuration. It has no Go type, because what is
// kept must reach the CLI unchanged, whatever shape its release gives it.
type settings = map[string]any

// userPath returns a path within the folder that the variable names, or else
// within the given folder of the user's home.
func userPath(variable, folder string, name ...string) string {
	dir := os.Getenv(variable)
	if dir == "" {
		home, _ := os.UserHomeDir() // with no home, nothing is found
		dir = filepath.Join(home, string(filepath.Separator), folder)
	}
	return filepath.Join(dir, filepath.Join(name...))
}

// readUserFile returns the text of one of the user's files; "" if there is none.
func readUserFile(file string) (string, error) {
	text, err := textfile.Read(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fault.Environment("cannot read the agent's settings: %w", err)
	}
	return text, nil
}

// readSettings returns the given keys of a user's file of TOML, or of JSON with
// or without comments. A file that is not there has none.
func readSettings(file string, keys ...string) (settings, error) {
	text, err := readUserFile(file)
	if err != nil {
		return nil, err
	}
	return parseSettings(file, text, keys...)
}

func parseSettings(name, text string, keys ...string) (settings, error) {
	var all settings
	var err error
	switch data := []byte(text); {
	case strings.TrimSpace(text) == "":
	case path.Ext(name) == ".toml":
		err = toml.Unmarshal(data, &all)
	default:
		if data, err = hujson.Standardize(append(data, '\n')); err == nil {
			err = json.Unmarshal(data, &all)
		}
	}
	if err != nil {
		return nil, fault.Environment("%s: %w; mend it, since the agent's provider and model are read from it", name, err)
	}
	return only(all, keys...), nil
}

func only(all settings, keys ...string) settings {
	kept := settings{}
	for key, value := range all {
		if slices.Contains(keys, key) {
			kept[key] = value
		}
	}
	return kept
}

// at returns the value at a path of keys, or the zero value if that is no T.
func at[T any](s settings, keys ...string) T {
	var value any = s
	for _, key := range keys {
		parent, _ := value.(settings)
		value = parent[key]
	}
	v, _ := value.(T)
	return v
}

// merge lays top over base, section by section.
func merge(base, top settings) {
	for key, value := range top {
		if section, ok := value.(settings); ok && at[settings](base, key) != nil {
			merge(at[settings](base, key), section)
		} else {
			base[key] = value
		}
	}
}

// mapStrings replaces each string in s, at any depth, with what f returns for
// it and its dotted path.
func mapStrings(s settings, f func(name, value string) string) {
	for key, value := range s {
		switch v := value.(type) {
		case string:
			s[key] = f(key, v)
		case settings:
			mapStrings(v, func(name, value string) string { return f(key+"."+name, value) })
		}
	}
}

// withDotenv returns the user's variables, over those of the first of the
// files that exists.
func withDotenv(files ...string) ([]string, error) {
	var env []string
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || info.IsDir() {
			continue
		}
		text, err := readUserFile(file)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(text) { // one by one, as the CLIs pass over a bad line
			values, _ := godotenv.Unmarshal(line)
			for name, value := range values {
				env = append(env, name+"="+value)
			}
		}
		break
	}
	return append(env, os.Environ()...), nil
}

// userFile resolves a path that a settings file in dir gives.
func userFile(file, dir string) string {
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		return userPath("", "", rest)
	}
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(dir, file)
}
