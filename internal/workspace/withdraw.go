package workspace

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
)

// A withdrawal takes one condition's guidance out of a workspace. It is worked
// out from how the workspace differs from one with no guidance, so it covers
// whatever was installed, under any name.
type withdrawal struct {
	plain layers.Stack
	edits []gitrepo.Edit
	// folders are the skills' folders, and skillFiles the files in them.
	folders, skillFiles []string
	instructions        []instructions
}

func newWithdrawal(plain, guided layers.Stack) (*withdrawal, error) {
	var names []string
	layers.Compare(plain, guided, func(d layers.Difference) { names = append(names, d.Name) })
	// Installing may have replaced a link with a folder. In reverse order the folder's
	// files are removed before the link is put back.
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(b, a) })
	w := &withdrawal{plain: plain}
	// A skill's folder is removed whole, including any files that its scripts wrote there.
	for _, name := range names {
		dir := path.Dir(name)
		if strings.HasPrefix(name, filesDir+"/") {
			dir = path.Join(strings.SplitN(name, "/", 3)[:2]...)
		} else if path.Base(name) != skill.FileName {
			continue
		}
		if _, shared := plain.Lstat(dir); !shared && !slices.Contains(w.folders, dir) {
			w.folders, w.edits = append(w.folders, dir), append(w.edits, gitrepo.Edit{Path: dir})
		}
	}
	for _, name := range names {
		if i := slices.IndexFunc(w.folders, func(dir string) bool { return strings.HasPrefix(name, dir+"/") }); i >= 0 {
			w.skillFiles = append(w.skillFiles, name)
			if skill.IsInstructions(name[len(w.folders[i])+1:]) {
				w.addInstructions(guided, name, "")
			}
			continue
		}
		without, errWithout := plain.Read(name)
		with, errWith := guided.Read(name)
		if err := errors.Join(errWithout, errWith); err != nil {
			return nil, err
		}
		own, _ := readText(plain, name) // empty where the project has no such file
		w.edits = append(w.edits, gitrepo.Edit{Path: name, To: guidedFile{without, with, own}.withdraw})
		if path.Ext(name) == ".md" {
			w.addInstructions(guided, name, own)
		}
	}
	return w, nil
}

// addInstructions notes the text of an installed file, less the project's own text at its end.
func (w *withdrawal) addInstructions(guided layers.Stack, name, own string) {
	text, _ := readText(guided, name) // a file that is no text cannot be searched for words
	text = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), strings.TrimSpace(own)))
	if text != "" {
		w.instructions = append(w.instructions, instructions(text))
	}
}

// A guidedFile is a file that the guidance added, changed or replaced.
type guidedFile struct {
	without, with *layers.File
	own           string // the project's text, through any link
}

// withdraw returns the file as it would be had the guidance never been in it.
func (g guidedFile) withdraw(now *layers.File) *layers.File {
	if now.Equal(g.with) {
		return g.without
	}
	if now == nil || now.IsLink() || g.with == nil {
		return now
	}
	installed, text := string(g.with.Data), string(now.Data)
	guidance := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(installed), strings.TrimSpace(g.own)))
	if before, after, ok := strings.Cut(text, installed); ok {
		text = before + g.own + after
	} else if before, after, ok := strings.Cut(text, guidance); ok {
		text = before + strings.TrimLeft(after, "\n")
	} else {
		text = withoutLines(text, guidance)
	}
	if g.without == nil && strings.TrimSpace(text) == "" {
		return nil
	}
	return &layers.File{Data: []byte(text), Mode: now.Mode}
}

// withoutLines removes the guidance's lines from a text in which the agent has edited
// them. If the text has fewer than half of those lines, it is the agent's own and stays
// whole.
func withoutLines(text, guidance string) string {
	left, total := map[string]int{}, 0
	for line := range strings.Lines(guidance) {
		line = strings.TrimSpace(line)
		if line != "" {
			left[line]++
			total++
		}
	}
	var kept strings.Builder
	found := 0
	for line := range strings.Lines(text) {
		if key := strings.TrimSpace(line); left[key] > 0 {
			left[key]--
			found++
		} else {
			kept.WriteString(line)
		}
	}
	if 2*found < total {
		return text
	}
	return strings.TrimLeft(kept.String(), "\n")
}

func (w *withdrawal) apply(files layers.Stack, edits []gitrepo.Edit) error {
	for _, edit := range edits {
		if err := editFile(files, edit); err != nil {
			return err
		}
		if err := w.relink(files, edit.Path); err != nil {
			return err
		}
		for dir := path.Dir(edit.Path); len(w.plain.Sub(dir)) == 0 && isEmptyFolder(files, dir); dir = path.Dir(dir) {
			if err := files.Remove(dir); err != nil {
				return err
			}
		}
	}
	return nil
}

// relink restores a rules file that was a link before the rules were installed, as
// CLAUDE.md often is to AGENTS.md. What the agent added to the file moves to the
// link's target, where it would have gone in a condition with no guidance.
func (w *withdrawal) relink(files layers.Stack, name string) error {
	link, _ := w.plain.Read(name)
	edited, _ := files.Read(name)
	target, err := w.plain.Resolve(name, record.Workspace)
	if !link.IsLink() || edited == nil || edited.IsLink() || err != nil {
		return nil //nolint:nilerr // a link that leads outside has no target to write
	}
	was, _ := w.plain.Read(target)
	if now, _ := files.Read(target); was == nil || !was.Equal(now) {
		return nil
	}
	return errors.Join(files.Write(target, edited), files.Write(name, link))
}

func isEmptyFolder(files layers.Stack, name string) bool {
	inside := files.Sub(name)
	return len(inside) > 0 && len(inside.Names()) == 0
}

func editFile(files layers.Stack, edit gitrepo.Edit) error {
	if edit.To == nil {
		return files.Remove(edit.Path)
	}
	was, err := files.Read(edit.Path)
	if err != nil {
		return files.Remove(edit.Path) // the agent has made it too large or unreadable, and it may hold the guidance
	}
	if now := edit.To(was); !now.Equal(was) && len(files.Sub(edit.Path)) == 0 {
		return files.Write(edit.Path, now)
	}
	return nil
}

// WithdrawGuidance takes the guidance out of the workspace's files, with the agent's
// copies of it. What the agent has added to a rules file stays. No command may be running.
func (w *Workspace) WithdrawGuidance() error {
	plan, err := w.withdrawal()
	if err != nil {
		return err
	}
	w.withdrawn = slices.Concat(plan.edits, w.findCopies(plan))
	return plan.apply(w.Box.Files(), w.withdrawn)
}

// WithdrawFromGit follows WithdrawGuidance, and takes the guidance out of the
// index and the commits, the agent's own among them.
func (w *Workspace) WithdrawFromGit() error {
	if len(w.withdrawn) == 0 {
		return nil
	}
	return w.template.inScratch(func(dir string) error { return gitrepo.Rewrite(w.Box.Files(), w.withdrawn, dir) })
}

func (s *Template) inScratch(work func(dir string) error) error {
	dir, err := s.sandbox.TempDir()
	if err != nil {
		return err
	}
	return errors.Join(work(dir), disk.Remove(dir))
}

// Changed returns the sorted paths of the files that differ since MarkStart, other than the guidance's.
func (w *Workspace) Changed() (names []string, err error) {
	plan, err := w.withdrawal()
	if err != nil {
		return nil, err
	}
	layers.Compare(w.before, w.Box.Files(), func(d layers.Difference) {
		if !slices.ContainsFunc(plan.edits, func(e gitrepo.Edit) bool { return disk.Within(e.Path, d.Name) }) {
			names = append(names, d.Name)
		}
	})
	slices.Sort(names)
	return names, nil
}
