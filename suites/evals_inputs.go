package suites

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/yamlfile"
)

// addInputs gives the task its files, and tells the agent of those that the
// prompt does not name.
func (e *evals) addInputs(task *Task, item yamlfile.Value) error {
	entries, err := e.inputsOf(item)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		file, err := e.caseInput(entry, task.Prompt)
		if errors.Is(err, fs.ErrNotExist) {
			task.Missing = append(task.Missing, entry.From)
			continue
		} else if err != nil {
			return entry.At.Errorf("%w", err)
		}
		task.Files = append(task.Files, file)
	}
	if len(task.Missing) > 0 {
		e.warn("%s: the case needs %s, which is missing; add it, or pick other tasks with --only", item.Place(), strings.Join(task.Missing, ", "))
	}
	e.placeInputs(task)
	var unnamed []string
	for _, file := range task.Files {
		if file.To != "." && !strings.Contains(task.Prompt, file.To) {
			unnamed = append(unnamed, file.To)
		}
	}
	if len(unnamed) > 0 && task.Prompt != "" {
		task.Prompt = strings.TrimSpace(task.Prompt) + "\n\nInput files: " + strings.Join(unnamed, ", ")
	}
	return nil
}

// inputsOf returns the files that a case declares. To is set only where the case
// says where one goes.
func (e *evals) inputsOf(item yamlfile.Value) ([]fileEntry, error) {
	var entries []fileEntry
	if workspace := item.Get("workspace"); workspace.Text() != "" {
		entries = append(entries, fileEntry{From: workspace.Text(), To: ".", At: workspace.Place()})
	}
	files := item.Get("files", "input_files")
	for _, f := range files.Items() {
		entry := fileEntry{From: cmp.Or(f.Text(), f.Get("source", "src", "from", "path", "name").Text()), At: f.Place()}
		if f.Get("source", "src", "from").Exists() {
			entry.To = fileOf(f, "dest", "destination", "to", "path")
		}
		if err := f.Get("content").Decode(&entry.Text); err != nil {
			return nil, err
		}
		if entry.From == "" {
			return nil, f.Place().Errorf("a file is a path, or has the keys path and content")
		}
		entries = append(entries, entry)
	}
	if len(entries) == 0 && item.Get("question").Exists() && !files.Exists() && isDir(filepath.Join(e.dir, "files")) {
		name, _ := e.tree.Name(filepath.Join(e.dir, "files"))
		entries = []fileEntry{{From: name, At: item.Place()}}
	}
	return entries, nil
}

// defaultPlace puts a file where the prompt expects it: at its whole path if the
// prompt speaks of that folder, and otherwise without the leading evals/files.
func defaultPlace(name, prompt string) string {
	name = strings.TrimPrefix(path.Clean(filetree.Slash(name)), foreignWorkspace+"/")
	for _, folder := range []string{"evals/files", "evals", "files"} {
		rest, ok := strings.CutPrefix(name+"/", folder+"/")
		if ok && strings.Contains(prompt, folder+"/") {
			break
		} else if ok {
			return path.Clean(rest)
		}
	}
	return name
}

// caseInput finds an input from the skill's folder, the file's or its files/.
func (e *evals) caseInput(entry fileEntry, prompt string) (File, error) {
	entry.To = cmp.Or(entry.To, defaultPlace(entry.From, prompt))
	if entry.Text != nil {
		entry.From = ""
	}
	file, err := e.input(e.tree.Dir, entry)
	for _, base := range []string{e.dir, filepath.Join(e.dir, "files")} {
		if errors.Is(err, fs.ErrNotExist) {
			file, err = e.input(base, entry)
		}
	}
	return file, err
}
