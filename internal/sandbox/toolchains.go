package sandbox

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
)

// toolchainFiles mark a folder as the install of one toolchain. Its programs need the
// rest of the install, so the folder is shown whole.
var toolchainFiles = []string{
	"pyvenv.cfg", "conda-meta", "shims", "Cellar", "pkg/tool", "lib/rustlib", "lib/node_modules", "include/node", "lib/jvm.cfg",
	"lib/ruby", "lib/pkgconfig", "tools/image", "bin/node", "bin/python3",
	"codex-package.json", // Codex from its own installer, whose tools run in a second program
}

// toolchainHomes are the variables by which version managers find their
// installs, which they would otherwise look for in the new HOME.
var toolchainHomes = []struct{ name, usual string }{
	{"RUSTUP_HOME", ".rustup"},
	{"PYENV_ROOT", ".pyenv"},
	{"RBENV_ROOT", ".rbenv"},
	{"NVM_DIR", ".nvm"},
	{"VOLTA_HOME", ".volta"},
	{"ASDF_DATA_DIR", ".asdf"},
	{"MISE_DATA_DIR", miseData},
	{"GOROOT", ""},
	{"JAVA_HOME", ""},
}

// showToolchains shows the folders on PATH, and what their programs need.
func (p *policy) showToolchains() {
	for _, t := range toolchainHomes {
		dir := os.Getenv(t.name)
		if t.usual != "" {
			dir = cmp.Or(dir, filepath.Join(p.home, t.usual))
		}
		if p.showInstall(dir) {
			p.env = append(p.env, t.name+"="+dir)
		}
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		dir = filepath.Clean(dir)
		if filepath.IsAbs(dir) && !slices.Contains(p.path, dir) && p.showBin(dir) {
			p.path = append(p.path, dir)
		}
	}
	// What pip install --user put in ~/.local/bin has its code here.
	local := filepath.Join(p.home, ".local")
	if libs, _ := filepath.Glob(filepath.Join(local, "lib", "python*")); len(libs) > 0 && slices.Contains(p.path, filepath.Join(local, "bin")) {
		for _, lib := range libs {
			p.show(lib)
		}
		p.env = append(p.env, "PYTHONUSERBASE="+local)
	}
}

// showBin shows a folder of programs, and reports whether commands can use it.
func (p *policy) showBin(dir string) bool {
	if !p.showInstall(installOf(dir)) && (p.isHidden(disk.Real(dir)) || isProject(dir) || !p.show(dir)) {
		return false
	}
	if resolved := disk.Real(dir); resolved != "/usr/bin" && resolved != "/usr/sbin" {
		p.showLinked(dir)
	}
	return true
}

func isProject(dir string) bool {
	return disk.Exists(filepath.Join(dir, ".git")) || disk.Exists(filepath.Join(dir, "SKILL.md"))
}

// showLinked shows the programs that the links in dir lead to.
func (p *policy) showLinked(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if e.Type()&fs.ModeSymlink == 0 {
			continue
		}
		link := filepath.Join(dir, e.Name())
		if info, err := os.Stat(link); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			p.follow(link, false)
		}
	}
}

// showProgram shows a program that was asked for by name, even from a hidden
// folder. It returns the path by which to start it.
func (p *policy) showProgram(path string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.visible(path) && installOf(filepath.Dir(path)) == "" {
		path = disk.Real(path)
	}
	p.follow(path, true)
	return path
}

// follow shows each file on the way from a link to its program.
func (p *policy) follow(path string, evenHidden bool) {
	const maxLinks = 16
	for range maxLinks {
		if !p.visible(path) {
			install := installOf(filepath.Dir(path))
			if p.showInstall(install) {
				p.showLinked(filepath.Join(install, "bin")) // a virtual environment's python
			} else if evenHidden || !p.isHidden(disk.Real(path)) {
				p.show(path)
			}
		}
		target, err := os.Readlink(path)
		if err != nil {
			return
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
}

// showInstall shows a toolchain's folder, less the files where it keeps tokens.
func (p *policy) showInstall(dir string) bool {
	if dir == "" || !p.show(dir) {
		return false
	}
	for _, name := range []string{"etc/npmrc", ".npmrc", "pip.conf", ".condarc"} {
		if file := disk.Real(filepath.Join(dir, name)); holdsLogin(file) && !slices.Contains(p.hidden, file) {
			p.hidden, p.sorted = append(p.hidden, file), nil
		}
	}
	return true
}

// installOf returns the root folder of the toolchain whose programs are in dir, such as a
// Node.js or Python installation. It returns "" if dir belongs to none.
func installOf(dir string) string {
	const modules = string(filepath.Separator) + "node_modules"
	if before, _, ok := strings.Cut(dir+string(filepath.Separator), modules+string(filepath.Separator)); ok {
		return before + modules
	}
	parent := filepath.Dir(dir)
	if base := filepath.Base(dir); base != "bin" && base != "shims" && base != "sbin" {
		return ""
	}
	marked := slices.ContainsFunc(toolchainFiles, func(mark string) bool { return disk.Exists(filepath.Join(parent, mark)) })
	// Homebrew and the version managers are git checkouts; other checkouts are the user's work.
	manager := disk.Exists(filepath.Join(parent, "Cellar")) || disk.Exists(filepath.Join(parent, "shims"))
	if !marked || isProject(parent) && !manager {
		return ""
	}
	return parent
}
