package loose

import (
	"path"

	"github.com/kballard/go-shellquote"
)

// A Command is a shell command, given as a string or as a list of words.
type Command string

func (c *Command) UnmarshalJSON(data []byte) error {
	var words []string
	if len(data) == 0 || data[0] != '[' || Unmarshal(data, &words) != nil {
		return Unmarshal(data, (*string)(c))
	}
	script, ok := wrappedScript(words)
	if !ok {
		script = shellquote.Join(words...)
	}
	*c = Command(script)
	return nil
}

// ShellScript returns the script in a command such as bash -lc 'SCRIPT', and any
// other command as it is.
func ShellScript(command string) string {
	words, err := shellquote.Split(command)
	if script, ok := wrappedScript(words); ok && err == nil {
		return script
	}
	return command
}

func wrappedScript(words []string) (string, bool) {
	if len(words) != 3 || words[1] != "-c" && words[1] != "-lc" {
		return "", false
	}
	switch path.Base(words[0]) {
	case "sh", "bash", "zsh", "dash":
		return words[2], true
	}
	return "", false
}
