package cli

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

// Settings is a CLI's own configuration. It has no Go type, because what is
// kept must reach the CLI unchanged, whatever shape its release gives it.
type Settings = map[string]any

// UserPath returns the path of one of the user's files. It is within the folder that the
// environment variable names, if that is set, and else within the given folder of the user's
// home.
func UserPath(variable, folder string, name ...string) string {
	dir := os.Getenv(variable)
	if dir == "" {
		home, _ := os.UserHomeDir() // with no home, nothing is found
		dir = filepath.Join(home, string(filepath.Separator), folder)
	}
	return filepath.Join(dir, filepath.Join(name...))
}

// ReadUserFile returns the text of one of the user's files; "" if there is none.
func ReadUserFile(file string) (string, error) {
	text, err := textfile.Read(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fault.Environment("cannot read the agent's settings: %w", err)
	}
	return text, nil
}

// ReadSettings returns the given keys of a user's file of TOML, or of JSON with
// or without comments. A file that is not there has none.
func ReadSettings(file string, keys ...string) (Settings, error) {
	text, err := ReadUserFile(file)
	if err != nil {
		return nil, err
	}
	return ParseSettings(file, text, keys...)
}

// ParseSettings is ReadSettings for text that has already been read. name gives its format.
func ParseSettings(name, text string, keys ...string) (Settings, error) {
	var all Settings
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
	return Pick(all, keys...), nil
}

// Pick returns a copy of the settings that has only the given keys.
func Pick(all Settings, keys ...string) Settings {
	kept := Settings{}
	for key, value := range all {
		if slices.Contains(keys, key) {
			kept[key] = value
		}
	}
	return kept
}

// Get returns the value at a path of keys, or the zero value if that is no T.
func Get[T any](s Settings, keys ...string) T {
	var value any = s
	for _, key := range keys {
		parent, _ := value.(Settings)
		value = parent[key]
	}
	v, _ := value.(T)
	return v
}

// Merge lays top over base, section by section.
func Merge(base, top Settings) {
	for key, value := range top {
		if section, ok := value.(Settings); ok && Get[Settings](base, key) != nil {
			Merge(Get[Settings](base, key), section)
		} else {
			base[key] = value
		}
	}
}

// MapStrings replaces each string in s, at any depth, with what f returns for
// it and its dotted path.
func MapStrings(s Settings, f func(name, value string) string) {
	for key, value := range s {
		switch v := value.(type) {
		case string:
			s[key] = f(key, v)
		case Settings:
			MapStrings(v, func(name, value string) string { return f(key+"."+name, value) })
		}
	}
}

// EnvWithDotenv returns the user's environment, preceded by the variables of the first of the
// dotenv files that exists. Later entries win.
func EnvWithDotenv(files ...string) ([]string, error) {
	var env []string
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || info.IsDir() {
			continue
		}
		text, err := ReadUserFile(file)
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

// ResolvePath returns the absolute path of a file that is named by a settings file in dir.
func ResolvePath(file, dir string) string {
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		return UserPath("", "", rest)
	}
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(dir, file)
}
