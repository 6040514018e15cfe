package workspace

import (
	"path"

	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/suites"
)

// Has reports whether a task starts with a file in every condition: at a slash
// path in its workspace, or by that name at its top or among its programs.
func (s *Stage) Has(task suites.Task, name string) bool {
	for _, dir := range []string{s.base.dir, s.inputs[task.Name].dir, task.Bin} {
		for _, at := range []string{name, path.Base(name)} {
			if _, ok := (layers.Stack{dir}).Lstat(at); ok && dir != "" {
				return true
			}
		}
	}
	return false
}
