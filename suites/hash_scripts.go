package suites

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/answers"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/textfile"
)

// A suite's hash must cover the files that its graders read, and those are not known
// until a grader runs. This file guesses them from the names in commands and scripts.
// It errs towards too many, which at worst calls a recording stale that is not.

var (
	// entersCase matches $CASE as a whole, as in "cd $CASE", after which any word may be a file there.
	entersCase = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bCASE\b\}?["']?(?:[^/}"']|$)`) })
	// scriptName matches where a script names a file: in quotes, in a path, or as a Python module.
	scriptName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("[\"'`/]([\\pL\\pN_][\\pL\\pN_.-]*)|\\b(?:import|from) +(\\w+)")
	})
	scriptExtensions = []string{"", ".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl"}
)

// usedFiles returns the host paths directly in dir that the slash paths or patterns
// start with, and those that the scripts among them name in turn. A script's
// whole folder counts, since it may load its neighbours.
func (l *loader) usedFiles(dir string, names []string) (used []string) {
	entries, _ := os.ReadDir(dir) // the loader has read from it
	// If dir is the target itself, the files that its scripts name are the agent's to
	// change and no part of the suite, so scripts are not searched for names.
	follow := l.Target == nil || l.Target.Repo != dir
	for tried := map[string]bool{}; len(names) > 0; names = names[1:] {
		first, _, _ := strings.Cut(path.Clean(names[0]), "/")
		if tried[first] {
			continue
		}
		tried[first] = true
		for _, entry := range entries {
			if !mayName(first, entry.Name()) || entry.Name() == "node_modules" || entry.Name() == ".git" {
				continue
			}
			host, err := l.tree.Resolve(dir, entry.Name())
			if name, _ := l.tree.Name(host); err != nil || host == dir || l.isResultsOrTarget(name) || slices.Contains(used, host) {
				continue
			}
			used = append(used, host)
			if follow {
				names = append(names, l.namesIn(host)...)
			}
		}
	}
	return used
}

// mayName reports whether a word stands for a file: as its name, a pattern, or a module.
func mayName(word, file string) bool {
	if module, ok := strings.CutPrefix(file, word); ok {
		return slices.Contains(scriptExtensions, module)
	}
	matches, _ := path.Match(word, file)
	return matches
}

// namesIn returns the names in the scripts at or below a host path.
func (l *loader) namesIn(host string) (names []string) {
	files, _ := l.tree.List(host, func(name string) bool { return path.Base(name) == "node_modules" }) // hashing reports it
	for _, f := range files {
		if !slices.Contains(scriptExtensions, path.Ext(f.Real)) || f.Size > 1<<20 || l.inSkill(f) {
			continue
		}
		text, _ := textfile.Read(filepath.Join(l.tree.Dir, f.Real))
		for _, m := range scriptName().FindAllStringSubmatch(text, -1) {
			names = append(names, m[1]+m[2])
		}
	}
	return names
}

// casePaths returns the slash paths in Case that the task's commands may use.
func (t Task) casePaths() []string {
	commands := slices.Concat(t.Setup, t.Cleanup, []string{t.Solution})
	for _, check := range t.Checks {
		commands = append(commands, check.Run)
	}
	paths := []string{"checks", "fixtures"} // by convention, and often named through a variable
	for _, server := range t.MCP {
		paths = append(append(paths, server.Command), server.Args...)
	}
	for _, service := range t.Services {
		dir, _ := filetree.Tree{Dir: t.Case}.Name(service.Dir)
		for _, word := range append([]string{service.Command, "."}, service.Args...) {
			paths = append(paths, path.Join(dir, word))
			commands = append(commands, word)
		}
	}
	for _, command := range slices.Concat(commands, paths) {
		paths = append(paths, answers.CasePaths(command)...)
		if entersCase().MatchString(command) {
			paths = append(paths, strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n\"';&|<>()=", r) })...)
		}
	}
	return paths
}
