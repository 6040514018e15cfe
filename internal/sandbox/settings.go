package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/internal/textfile"
)

// settings is what a new HOME gets of the user's package managers' settings:
// mirrors, proxies and certificates. Only listed keys are copied, so no token is.
type settings struct {
	files        map[string]string // by slash path within HOME
	certificates []string          // the files that they name
	private      []string          // the originals that hold a login
	usesMise     bool
}

type settingsFile struct {
	name    string   // within HOME
	sources []string // the first that has any of the keys is used
	keys    []string
}

var certificateKeys = []string{"cafile", "cainfo", "cert"}

// pathCopyVar lets a login shell get PATH back after /etc/profile has reset it.
const pathCopyVar = "SANDBOX_PATH"

func cargoHome(home string) string {
	return cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo"))
}

func settingsFiles(home string) []settingsFile {
	config, _ := os.UserConfigDir()
	cargo := cargoHome(home)
	goEnv := ".config/go/env"
	if filepath.Base(config) == "Application Support" {
		goEnv = "Library/Application Support/go/env"
	}
	return []settingsFile{
		{
			".npmrc",
			[]string{os.Getenv("NPM_CONFIG_USERCONFIG"), filepath.Join(home, ".npmrc"), "/etc/npmrc", "/usr/etc/npmrc", "/usr/local/etc/npmrc"},
			[]string{"registry", "proxy", "https-proxy", "noproxy", "cafile", "strict-ssl"},
		},
		{
			".cargo/config.toml",
			[]string{filepath.Join(cargo, "config.toml"), filepath.Join(cargo, "config")},
			[]string{"replace-with", "registry", "index", "protocol", "proxy", "cainfo", "git-fetch-with-cli"},
		},
		{
			".pip/pip.conf",
			[]string{os.Getenv("PIP_CONFIG_FILE"), filepath.Join(config, "pip", "pip.conf"), filepath.Join(home, ".pip", "pip.conf"), "/etc/pip.conf"},
			[]string{"index-url", "extra-index-url", "trusted-host", "proxy", "cert"},
		},
		{goEnv, []string{os.Getenv("GOENV"), filepath.Join(config, "go", "env")}, append([]string{"GOTOOLCHAIN"}, mirrorVars...)},
	}
}

func readSettings(home string) settings {
	s := settings{
		files: map[string]string{
			".gitconfig": "[user]\n\tname = dev\n\temail = dev@example.com\n", // or git refuses to commit
			".profile":   "PATH=$" + pathCopyVar + "\n",
		},
		private: []string{filepath.Join(cargoHome(home), "credentials"), filepath.Join(cargoHome(home), "credentials.toml")},
	}
	// Without it, asdf's shims know no version to start.
	if versions, err := textfile.Read(filepath.Join(home, ".tool-versions")); err == nil {
		s.files[".tool-versions"] = versions
	}
	if versions := miseVersions(home); versions != "" {
		s.files[".config/mise/config.toml"] = versions
	}
	s.usesMise = disk.Exists(cmp.Or(os.Getenv("MISE_DATA_DIR"), filepath.Join(home, miseData)))
	for _, f := range settingsFiles(home) {
		for _, source := range f.sources {
			text, err := textfile.Read(source)
			if err != nil {
				continue
			}
			if holdsLogin(source) {
				s.private = append(s.private, source)
			}
			if kept, certificates := keepKeys(text, f.keys); kept != "" && s.files[f.name] == "" {
				s.files[f.name] = kept
				s.certificates = append(s.certificates, certificates...)
			}
		}
	}
	return s
}

// keepKeys returns the lines of an INI or TOML file that set one of keys, under
// their section headings, and the certificate files that those lines name.
func keepKeys(text string, keys []string) (kept string, certificates []string) {
	var out strings.Builder
	heading := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		key, value, isSetting := strings.Cut(line, "=")
		if strings.HasPrefix(line, "[") {
			heading = line[:strings.LastIndexByte(line, ']')+1] + "\n"
			continue
		}
		// Only the last part of a key is compared, so "registry" matches "@scope:registry".
		key = strings.TrimSpace(key[strings.LastIndexAny(key, ":.")+1:])
		if !isSetting || !slices.Contains(keys, key) || strings.ContainsAny(line[:1], "#;") {
			continue
		}
		if slices.Contains(certificateKeys, key) {
			certificates = append(certificates, strings.Trim(value, ` "'`))
		}
		line, _, _ = strings.Cut(line, " #")
		out.WriteString(heading + secret.WithoutLogins(line) + "\n")
		heading = ""
	}
	return out.String(), certificates
}

func holdsLogin(file string) bool {
	text, _ := textfile.Read(file)
	lower := strings.ToLower(text)
	return secret.WithoutLogins(text) != text || strings.Contains(lower, "_auth") || strings.Contains(lower, "token") || strings.Contains(lower, "password")
}

func (s settings) write(home string) error {
	for name, text := range s.files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
