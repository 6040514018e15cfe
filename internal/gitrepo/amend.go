package gitrepo

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/bench/bench/internal/layers"
)

// SameState reports whether two workspaces have the same refs and the same staged files.
func SameState(before, after layers.Stack) bool {
	same := true
	layers.Compare(before.Sub(".git"), after.Sub(".git"), func(d layers.Difference) {
		switch {
		case d.Name == "index": // git status rewrites the index, so compare only what is staged
			was, errWas := readIndex(before)
			now, errNow := readIndex(after)
			same = same && errWas == nil && errNow == nil && slices.EqualFunc(was.Entries, now.Entries, func(a, b *index.Entry) bool {
				return a.Name == b.Name && a.Hash == b.Hash && a.Mode == b.Mode
			})
		case d.Name == "HEAD" || d.Name == "packed-refs" || strings.HasPrefix(d.Name, "refs/"):
			same = false
		}
	})
	return same
}

// Amend folds the differences between before and after into the one commit that
// InitOver made, and deletes the replaced objects, so that git shows no trace of the
// earlier state. New files are not added if git ignores them or they lie in a nested
// repository. scratch is an empty folder for temporary files.
func Amend(before, after layers.Stack, scratch string) error {
	var changes []layers.Difference
	layers.Compare(before, after, func(d layers.Difference) { changes = append(changes, d) })
	if len(changes) == 0 {
		return nil
	}
	staged, err := readIndex(before)
	if err != nil {
		return err
	}
	d := newPendingRepo(staged.Entries)
	if err := d.addChanges(after, changes); err != nil || len(d.touched) == 0 {
		return err
	}
	entries := d.entries()
	commit, err := d.commit(entries)
	if err != nil {
		return err
	}
	r, err := openLayered(after, scratch)
	if err != nil {
		return err
	}
	defer r.old.Close()
	r.added = d.store
	needed := map[plumbing.Hash]bool{}
	r.markReachable(needed, []plumbing.Hash{commit})
	return errors.Join(
		r.save(needed, func(h plumbing.Hash) bool { return !needed[h] }),
		writeIndex(after, &index.Index{Version: 2, Entries: entries}, time.Now()),
		after.Write(".git/"+branch, &layers.File{Data: []byte(commit.String() + "\n"), Mode: 0o644}),
		after.Remove(".git/logs"), after.Remove(".git/ORIG_HEAD"),
	)
}

func (d *pendingRepo) addChanges(files layers.Stack, changes []layers.Difference) error {
	untracked := untracked{files, map[string]*ignores{}}
	for _, c := range changes {
		switch tracked := d.files[c.Name] != nil; {
		case !tracked && (c.After == nil || untracked.skippedByAdd(c.Name, false)):
			continue
		case c.After == nil:
			delete(d.files, c.Name)
		default:
			if err := d.addFile(c.Name, c.After.Host); err != nil {
				return err
			}
		}
		d.touched[""] = true
		for dir := path.Dir(c.Name); dir != "."; dir = path.Dir(dir) {
			d.touched[dir+"/"] = true
		}
	}
	return nil
}

// untracked finds the new files that git add would skip.
type untracked struct {
	files layers.Stack
	rules map[string]*ignores // by folder; nil for one that stays out whole
}

func (u untracked) skippedByAdd(name string, isDir bool) bool {
	rules := u.rulesIn(path.Dir(name))
	return rules == nil || rules.match(path.Base(name), isDir)
}

func (u untracked) rulesIn(dir string) *ignores {
	if rules, ok := u.rules[dir]; ok {
		return rules
	}
	var rules ignores
	if dir != "." {
		if _, nested := u.files.Lstat(dir + "/.git"); nested || u.skippedByAdd(dir, true) {
			u.rules[dir] = nil
			return nil
		}
		rules = ignores{u.rulesIn(path.Dir(dir)).patterns, strings.Split(dir, "/")}
	}
	if e, ok := u.files.Lstat(path.Join(dir, ".gitignore")); ok {
		rules = rules.with(filepath.Dir(e.Host))
	}
	u.rules[dir] = &rules
	return &rules
}
