package sandbox

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/guidance"
)

// A policy says what of the host every command gets.
type policy struct {
	env      []string
	settings settings
	home     string   // the user's, with links resolved
	hidden   []string // with links resolved
	path     []string // the folders of the user's PATH that commands keep

	mu     sync.Mutex
	shown  []rule
	sorted []rule // nil when shown has changed
}

// A rule shows a host path, read-only, or hides one within what is shown.
type rule struct {
	path string // as programs name it
	real string // with links resolved
	link string // if set, path is only a link to this
	hide bool
}

func systemFolders() []string {
	if runtime.GOOS == "darwin" {
		return []string{
			"/usr", "/bin", "/sbin", "/nix", "/private/etc", "/private/var/db/timezone", "/private/var/db/dyld", "/private/var/select",
			"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/Applications/Xcode.app",
			"/Library/Apple", "/Library/Developer", "/Library/Frameworks", "/Library/Java", "/Library/Keychains", "/Library/Preferences",
		}
	}
	return []string{"/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix", "/gnu/store", "/sys/devices/system/cpu"}
}

// systemPrivate holds secrets that root can read, and guidance that an
// administrator gives to every agent.
var systemPrivate = []string{
	"/etc/shadow", "/etc/shadow-", "/etc/ssh", "/etc/ssl/private", "/etc/apt/auth.conf", "/etc/apt/auth.conf.d",
	"/etc/claude-code/CLAUDE.md", "/etc/claude-code/.claude", "/etc/codex/skills",
}

// newPolicy reads the user's settings. With host unset it is for a container,
// which gets none of the host's programs.
func newPolicy(hide []string, host bool) *policy {
	p := &policy{env: allowedEnv(host)}
	home, err := os.UserHomeDir()
	if err == nil {
		p.home = disk.Real(home)
	}
	p.settings = readSettings(p.home)
	for _, path := range append(hide, ".") {
		if path != "" {
			p.hide(disk.Real(path))
		}
	}
	if host {
		p.showSystem()
		p.showToolchains()
	}
	for _, file := range slices.Concat(certificatePaths(), p.settings.certificates) {
		p.show(file)
	}
	return p
}

// hide hides a path, unless it contains the home or a system folder. Hiding such a
// path would hide the toolchains too, and it is safe to skip, since only the listed
// parts of it are ever shown.
func (p *policy) hide(path string) {
	holds := func(dir string) bool { return disk.Within(path, dir) }
	if !holds(p.home) && !slices.ContainsFunc(append(systemFolders(), "/usr/bin", "/usr/local/bin", tmpPath), holds) {
		p.hidden = append(p.hidden, path)
	}
}

func (p *policy) showSystem() {
	for _, dir := range systemFolders() {
		if link, err := os.Readlink(dir); err == nil && disk.Within("/usr", disk.Real(dir)) {
			p.shown = append(p.shown, rule{path: dir, real: disk.Real(dir), link: link})
		} else {
			p.show(dir)
		}
	}
	// These are often links out of /etc.
	for _, file := range []string{"/etc/resolv.conf", "/etc/hosts", "/etc/localtime"} {
		p.show(disk.Real(file))
	}
	for _, path := range slices.Concat(systemPrivate, p.settings.private) {
		if file, err := os.Open(path); err == nil {
			// Hiding a path costs a mount in every run, so empty folders are skipped.
			if _, err := file.Readdirnames(1); !errors.Is(err, io.EOF) {
				p.hidden = append(p.hidden, disk.Real(path))
			}
			_ = file.Close()
		}
	}
}

// show lets commands read path, unless it is hidden or holds the home. It
// reports whether they can.
func (p *policy) show(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(path) || slices.Contains(p.hidden, resolved) || !p.mayShow(resolved) {
		return false
	}
	if p.visible(path) {
		path = resolved // the link itself is visible already, so show what it leads to
	}
	if !p.visible(path) {
		p.shown, p.sorted = append(p.shown, rule{path: filepath.Clean(path), real: resolved}), nil
	}
	return true
}

// mayShow reports whether dir may be shown whole. It may not if it is or contains a
// folder with all kinds of the user's files, such as ~/.config or /tmp.
func (p *policy) mayShow(dir string) bool {
	if slices.Contains(systemFolders(), dir) {
		return true
	}
	mixed := []string{tmpPath, disk.Real(os.TempDir()), workPath}
	for _, name := range append([]string{".local/share", ".config", ".cache", ".cargo", ".ssh"}, guidance.AgentFolders...) {
		mixed = append(mixed, filepath.Join(p.home, name))
	}
	return !slices.ContainsFunc(mixed, func(m string) bool { return disk.Within(dir, m) })
}

// visible reports whether the nearest rule above path shows it.
func (p *policy) visible(path string) bool {
	nearest := ""
	for _, r := range p.shown {
		if len(r.path) > len(nearest) && disk.Within(r.path, path) {
			nearest = r.path
		}
	}
	between := func(h string) bool { return len(h) > len(nearest) && disk.Within(h, path) }
	return nearest != "" && !between(p.home) && !slices.ContainsFunc(p.hidden, between)
}

func (p *policy) isHidden(path string) bool {
	return slices.ContainsFunc(p.hidden, func(h string) bool { return disk.Within(h, path) })
}

// rules returns the rules in the order in which they apply: parents first.
func (p *policy) rules() []rule {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sorted != nil {
		return p.sorted
	}
	rules := slices.Clone(p.shown)
	for _, r := range p.shown {
		for _, h := range append([]string{p.home}, p.hidden...) {
			if r.link == "" && h != r.real && disk.Within(r.real, h) {
				rules = append(rules, rule{path: filepath.Join(r.path, strings.TrimPrefix(h, r.real)), real: h, hide: true})
			}
		}
	}
	slices.SortStableFunc(rules, func(a, b rule) int { return strings.Compare(a.path, b.path) })
	p.sorted = withoutRedundant(rules)
	return p.sorted
}

// withoutRedundant drops each rule that has the same effect as the nearest rule above
// it. Every mount costs time, and a mask inside a hidden folder would reveal the name
// of what it masks.
func withoutRedundant(sorted []rule) []rule {
	kept := []rule{}
	for _, r := range sorted {
		redundant := false
		for _, above := range kept {
			if disk.Within(above.path, r.path) {
				redundant = above.hide == r.hide
			}
		}
		if !redundant {
			kept = append(kept, r)
		}
	}
	return kept
}

// searchPath returns the folders of the user's PATH that commands keep.
func (p *policy) searchPath() []string { return slices.Clone(p.path) }
