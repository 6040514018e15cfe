package sandbox

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"github.com/bench/bench/internal/textfile"
)

// miseData is where mise usually keeps its installs and shims, within the home.
const miseData = ".local/share/mise"

// miseVersions returns a configuration for mise with the versions of tools that the user
// has chosen, without which its shims start nothing. It returns "" if there are none.
// The rest of the user's file is left out, since its variables and options may hold tokens.
func miseVersions(home string) string {
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	dir := cmp.Or(os.Getenv("MISE_CONFIG_DIR"), filepath.Join(config, "mise"))
	text, err := textfile.Read(cmp.Or(os.Getenv("MISE_GLOBAL_CONFIG_FILE"), filepath.Join(dir, "config.toml")))
	var user struct{ Tools map[string]any }
	if err != nil || toml.Unmarshal([]byte(text), &user) != nil || len(user.Tools) == 0 {
		return ""
	}
	tools := map[string][]string{}
	for name, request := range user.Tools {
		if versions := versionsIn(request); len(versions) > 0 {
			tools[name] = versions
		}
	}
	kept, _ := toml.Marshal(map[string]map[string][]string{"tools": tools}) // strings always encode
	return string(kept)
}

// versionsIn reads a tool's entry, which is a version, a table with a version, or a list of those.
func versionsIn(request any) (versions []string) {
	switch r := request.(type) {
	case string:
		return []string{r}
	case map[string]any:
		return versionsIn(r["version"])
	case []any:
		for _, item := range r {
			versions = append(versions, versionsIn(item)...)
		}
	}
	return versions
}
