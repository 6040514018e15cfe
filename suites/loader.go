package suites

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/internal/yamlfile"
)

// The limits on a suite.
const (
	maxTasks       = 10_000
	maxParts       = 500_000 // checks, files, commands and the like, with the defaults counted for each task
	maxSourceBytes = 32 << 20
)

// A loader holds what the formats have in common while one suite is read.
type loader struct {
	Suite
	tree filetree.Tree // no input lies outside it
	// sources are the host files that describe the suite or hold its answers.
	sources map[string]bool
	names   filetree.NameSet // of the tasks
	tracked []yamlfile.Value // see track
	warned  map[string]bool
	// parts and bytes count towards the limits.
	parts, bytes int
}

func newLoader(dir string) (*loader, error) {
	tree, err := filetree.Open(dir)
	return &loader{tree: tree, sources: map[string]bool{}, names: filetree.NameSet{}, warned: map[string]bool{}}, err
}

func (l *loader) warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	if !l.warned[warning] {
		l.warned[warning], l.Warnings = true, append(l.Warnings, warning)
	}
}

// readSource parses another of the suite's files, and returns its host path.
func (l *loader) readSource(base, name string) (string, yamlfile.Value, error) {
	file, text, err := l.readText(base, name)
	if err != nil {
		return "", yamlfile.Value{}, err
	}
	doc, err := yamlfile.Parse(file, text)
	return file, doc, err
}

// readText is readSource for prose.
func (l *loader) readText(base, name string) (file, text string, err error) {
	if file, err = l.tree.Resolve(base, name); err != nil {
		return "", "", err
	}
	l.sources[file] = true
	text, err = readRegular(file)
	l.bytes += len(text)
	if l.bytes > maxSourceBytes {
		err = fmt.Errorf("the suite's files of tasks are larger than the limit of %d MiB in all", maxSourceBytes>>20)
	}
	return file, text, err
}

// readRegular refuses a pipe or device, which might never end and cannot be hashed.
func readRegular(file string) (string, error) {
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", file)
	}
	return textfile.Read(file)
}

// folder returns the host path of a folder in the suite.
func (l *loader) folder(base, name string) (string, error) {
	dir, err := l.tree.Resolve(base, name)
	if err == nil && !isDir(dir) {
		err = fmt.Errorf("%s is not a folder", name)
	}
	return dir, err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// add checks a task and adds it. A name that is taken gets a number.
func (l *loader) add(task Task, at yamlfile.Place) error {
	l.parts += len(task.Checks) + len(task.Files) + len(task.Setup) + len(task.Cleanup) +
		len(task.Env) + len(task.NeedEnv) + len(task.MCP) + len(task.Services)
	if len(l.Tasks) == maxTasks || l.parts > maxParts {
		return at.Errorf("more than the limit of %d tasks, or of %d checks, files and commands in all", maxTasks, maxParts)
	}
	name := filetree.SafeName(task.Name, "task-"+strconv.Itoa(len(l.Tasks)+1))
	task.Name = l.names.Take(name)
	if task.Name != name {
		l.warn("%s: an earlier task is named %s, so this one is %s", at, name, task.Name)
	}
	task.Prompt = strings.TrimSpace(task.Prompt)
	if task.Prompt == "" {
		return at.Errorf("task %s has no prompt", task.Name)
	}
	if err := validateTask(task); err != nil {
		return at.Errorf("task %s: %w", task.Name, err)
	}
	taken := filetree.NameSet{}
	for i, check := range task.Checks {
		if check.Name == "" {
			check.Name = checkName(check)
		}
		task.Checks[i].Name = taken.Take(check.Name)
	}
	l.Tasks = append(l.Tasks, task)
	return nil
}
