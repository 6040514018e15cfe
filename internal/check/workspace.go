package check

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/record"
)

// A Workspace is the files that an agent has left, with the guidance taken out.
type Workspace interface {
	Exists(name string) bool
	ReadFile(name string) ([]byte, error)
	// Grade runs one of the task's grader commands there.
	Grade(command string) record.CheckResult
}

// Inspect decides a check whose Basis is the workspace.
func Inspect(c record.Check, ws Workspace) record.CheckResult {
	result := kindOf(c).inspect(c, ws)
	result.Name, result.Evidence = c.Name, clip.Ends(result.Evidence, evidence.Size)
	return result
}

func negatedIf(not bool, result record.CheckResult) record.CheckResult {
	if !not || result.Score == nil {
		return result
	}
	return evidence.Result("", !result.Passed, result.Evidence)
}

// checkFile applies check to the text of a file. If the file cannot be read, the
// check fails: the agent has made it too large, a folder, or a link to somewhere else.
func checkFile(ws Workspace, name string, check func(text string) record.CheckResult) record.CheckResult {
	data, err := ws.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return evidence.Decided(false, "%s does not exist", name)
	}
	if err == nil {
		data, err = io.ReadAll(textfile.NewReader(bytes.NewReader(data)))
	}
	if err != nil {
		return evidence.Decided(false, "%s cannot be read: %v", name, err)
	}
	return check(strings.ReplaceAll(string(data), "\r\n", "\n"))
}

// CleanWorkPath makes *name a slash path relative to the workspace.
func CleanWorkPath(name *string) error {
	if *name == "" {
		return errors.New("the file's name is missing")
	}
	clean := path.Clean(filetree.Slash(*name))
	for _, prefix := range []string{record.Workspace + "/", "$WORK/"} {
		clean = strings.TrimPrefix(clean, prefix)
	}
	if !filepath.IsLocal(clean) {
		return fmt.Errorf("%s lies outside the workspace", *name)
	}
	*name = clean
	return nil
}
