package workspace

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/layers"
)

// instructions is the text of a guidance file that is there to be read, such as
// SKILL.md or a rules file, without the space around it.
type instructions string

// cutFrom returns text without its copies of the instructions. An agent may write
// a line or two of them by itself, so a short text counts only as a whole file.
func (in instructions) cutFrom(text string) string {
	const minLines = 3
	if strings.TrimSpace(text) == string(in) {
		return ""
	}
	front, body, hasFront := strings.Cut(string(in), "\n---\n")
	hasFront = hasFront && strings.HasPrefix(front, "---\n")
	if hasFront && strings.Contains(text, front) {
		text = withoutLines(text, string(in)) // the copy may have been edited
	}
	if !hasFront {
		body = string(in)
	}
	body = strings.TrimSpace(body)
	if strings.Count(body, "\n")+1 >= minLines {
		text = strings.ReplaceAll(text, body, "")
	}
	return text
}

// agentsFiles calls each for the small files that the agent wrote, other than dependencies.
func (w *Workspace) agentsFiles(each func(name, text string)) {
	const maxSize = 1 << 20
	files := w.Box.Files()
	names, _ := w.Changed() // the callers have the withdrawal, so this cannot fail
	for _, name := range names {
		e, ok := files.Lstat(name)
		if !ok || e.Size() > maxSize || strings.Contains(name, "node_modules/") || strings.Contains(name, "site-packages/") {
			continue
		}
		if f, _ := files.Read(name); f != nil {
			each(name, string(f.Data))
		}
	}
}

// findCopies returns the edits that take the instructions out of the files into
// which the agent copied them. A search of the workspace would find them there.
func (w *Workspace) findCopies(plan *withdrawal) (edits []gitrepo.Edit) {
	if len(plan.instructions) == 0 {
		return nil
	}
	w.agentsFiles(func(name, text string) {
		was, _ := readText(w.before, name) // empty for a new file
		copied := slices.DeleteFunc(slices.Clone(plan.instructions), func(in instructions) bool {
			return in.cutFrom(text) == text || in.cutFrom(was) != was
		})
		if len(copied) > 0 {
			edits = append(edits, gitrepo.Edit{Path: name, To: func(f *layers.File) *layers.File { return withoutCopies(f, copied) }})
		}
	})
	return edits
}

// withoutCopies returns nil for a file that holds nothing but copies.
func withoutCopies(f *layers.File, copied []instructions) *layers.File {
	if f == nil || f.IsLink() {
		return f
	}
	text := string(f.Data)
	for _, in := range copied {
		text = in.cutFrom(text)
	}
	if text != string(f.Data) && strings.TrimSpace(text) == "" {
		return nil
	}
	return &layers.File{Data: []byte(text), Mode: f.Mode}
}

// SkillsCalled returns the folders of the skills to which the agent's files refer,
// as a script does that calls one of the skill's.
func (w *Workspace) SkillsCalled() (folders []string) {
	plan, err := w.withdrawal()
	if err != nil || len(plan.folders) == 0 {
		return nil
	}
	w.agentsFiles(func(_, text string) {
		for _, dir := range plan.folders {
			if strings.Contains(text, dir) && !slices.Contains(folders, dir) {
				folders = append(folders, dir)
			}
		}
	})
	return folders
}

// WithSkillScripts follows WithdrawGuidance. It calls use while the given skills'
// folders are back as they were installed, less their Markdown pages.
func (w *Workspace) WithSkillScripts(folders []string, use func()) error {
	plan, err := w.withdrawal()
	if err != nil {
		return err
	}
	files := w.Box.Files()
	var removals []gitrepo.Edit
	for _, dir := range folders {
		removals = append(removals, gitrepo.Edit{Path: dir})
		for _, name := range plan.skillFiles {
			if strings.HasPrefix(name, dir+"/") && path.Ext(name) != ".md" {
				f, unreadable := w.before.Read(name)
				err = errors.Join(err, unreadable, files.Write(name, f))
			}
		}
	}
	if err == nil {
		use()
	}
	return errors.Join(err, plan.apply(files, removals))
}
