// Package starter writes the first suite for a skill, for bench init. The suite is a
// commented template, so that the file itself teaches the format.
package starter

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/skill"
)

//go:embed starter.yaml
var template string

// Path returns where a new suite for s belongs: with a local skill's
// evals, where suites.OfSkill finds it, and otherwise in the current folder.
func Path(s *skill.Skill) string {
	if s.Dir == "" || !s.Origin.Local {
		return "suite.yaml"
	}
	return filepath.Join(s.Root(), "evals", "suite.yaml")
}

// Write writes a small, commented suite for s, which was found at
// source. It never replaces a file.
func Write(path string, s *skill.Skill, source string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if s.Origin.Local {
		source = s.Origin.Source
		if relative, err := filepath.Rel(disk.Real(filepath.Dir(path)), source); err == nil {
			source = filepath.ToSlash(relative)
		}
		if filepath.IsLocal(source) && source != "." {
			source = "./" + source
		}
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s already exists; edit it, or name another file with --out", path)
	}
	name := filetree.SafeName(strings.TrimSuffix(s.Name, ".md"), "suite")
	return disk.WriteFile(path, func(w io.Writer) error {
		_, err := strings.NewReplacer("NAME", strconv.Quote(name), "SKILL", strconv.Quote(source)).WriteString(w, template)
		return err
	})
}
