package suites

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/disk"
)

// foreignWorkspace is where other tools' containers have the agent's folder.
const foreignWorkspace = "/workspace"

// absolutePath matches a path that starts a word, and so none within a URL. A full
// stop at its end belongs to the sentence.
var absolutePath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[\s"'(\[<=,*` + "`" + `])((?:/[\pL\pN_.+@-]*[\pL\pN_+@-])+/?)`)
})

// placeInputs rewords the absolute paths by which a prompt and its criteria name
// the task's inputs. The files cannot go there, since the agent has only its workspace.
func (e *evals) placeInputs(task *Task) {
	var written []string
	for _, match := range absolutePath().FindAllStringSubmatch(task.Prompt, -1) {
		written = append(written, match[2])
	}
	// In "install app.conf as /etc/app.conf", the absolute path is a destination and must
	// stay. So a path is not reworded if the prompt also names the input by itself.
	rest := absolutePath().ReplaceAllString(task.Prompt, "$1")
	placed, inWorkspace := map[string]string{}, false
	for _, abs := range written {
		foreign := strings.HasPrefix(abs, foreignWorkspace+"/")
		if name := task.inputAt(abs); name != "" && (foreign || !strings.Contains(rest, name)) {
			placed[abs], inWorkspace = name, inWorkspace || foreign
		}
	}
	reword := func(text string) string {
		return absolutePath().ReplaceAllStringFunc(text, func(match string) string {
			before, abs, _ := strings.Cut(match, "/")
			name, ok := placed["/"+abs]
			if below, foreign := strings.CutPrefix("/"+abs+"/", foreignWorkspace+"/"); !ok && foreign && inWorkspace {
				name, ok = strings.Trim(below, "/"), true
				if input := task.inputAt("/" + abs); input != "" {
					name = input
				}
			}
			if !ok {
				return match
			}
			name = path.Clean(name)
			if name != "." && strings.HasSuffix(abs, "/") {
				name += "/"
			}
			return before + "./" + strings.TrimSuffix(name, ".")
		})
	}
	task.Prompt = reword(task.Prompt)
	for i := range task.Checks {
		task.Checks[i].Judge = reword(task.Checks[i].Judge)
	}
	if i := slices.IndexFunc(written, func(abs string) bool { return placed[abs] != "" }); i >= 0 && !e.reworded {
		e.reworded = true
		e.warn("prompts name inputs by absolute paths, which are reworded to where the files are: %s is ./%s", written[i], placed[written[i]])
	}
	if i := slices.IndexFunc(written, func(abs string) bool { return strings.HasPrefix(abs, foreignWorkspace+"/") }); i >= 0 && !inWorkspace {
		e.warn("a prompt names %s, which no input provides", written[i])
	}
}

// inputAt returns the longest end of an absolute path that is among the task's
// files; "." for the folder of all inputs, and "" if there is none.
func (t *Task) inputAt(abs string) string {
	abs = path.Clean(abs)
	for _, name, ok := strings.Cut(abs[1:], "/"); ok; _, name, ok = strings.Cut(name, "/") {
		if slices.ContainsFunc(t.Files, func(f File) bool { return f.provides(name) }) {
			return name
		}
	}
	if len(t.Files) > 0 && slices.Contains([]string{"", "/input", "/inputs"}, strings.TrimPrefix(abs, foreignWorkspace)) && strings.HasPrefix(abs, foreignWorkspace) {
		return "."
	}
	return ""
}

// provides reports whether f gives the workspace a file or folder of that name.
func (f File) provides(name string) bool {
	if strings.HasPrefix(f.To+"/", name+"/") {
		return true
	}
	below, within := strings.CutPrefix(name, f.To+"/")
	return (within || f.To == ".") && f.From != "" && filepath.IsLocal(below) && disk.Exists(filepath.Join(f.From, below))
}
