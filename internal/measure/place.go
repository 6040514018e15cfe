package measure

import (
	"slices"
	"strings"

	"github.com/bench/bench/internal/agent/formats"
	"github.com/bench/bench/internal/shell"
)

const sandboxHome = "/sandbox/home"

// A place knows where the workspace and the agent's shell are.
type place struct {
	workspace string // empty if the recording does not say
	cwd       string
	// sticky is set for an agent whose shell stays where the last command left it.
	sticky bool
	moved  bool // some command has changed folder
}

// resolve returns the path of name as seen from dir, which is seen from the shell.
func (p *place) resolve(dir, name string) string {
	return unalias(shell.Join(shell.Join(p.cwd, dir), name))
}

// dirOf returns the folder that a call ran in, as seen from the shell.
func (a *action) dirOf(c *call) string {
	if dir := c.Base(); dir != "" {
		return shell.Join(a.Dir, dir)
	}
	return a.Dir
}

func (p *place) step(a *action) {
	if a.endDir == "" {
		return
	}
	p.moved = true
	if p.sticky && a.ended() && !a.Subagent && !a.anyCall(func(c *call) bool { return c.Program == "cd" && !c.ok }) {
		// Such an agent puts its shell back when it leaves the workspace.
		if p.cwd = strings.Clone(p.resolve(a.Dir, a.endDir)); !within(p.cwd, p.workspace) {
			p.cwd = p.workspace
		}
	}
}

// unalias undoes the links that macOS has at its root.
func unalias(name string) string {
	if strings.HasPrefix(name, "/private/") {
		return name[len("/private"):]
	}
	return name
}

func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// A zone is a kind of place, by what it means to find an agent there.
type zone int

const (
	inWorkspace zone = iota
	common           // the system, scratch space, toolchains and settings
	above            // a home folder itself, or one that holds the workspace
	elsewhere        // somebody's files
)

func (p *place) zone(name string) zone {
	switch {
	case within(name, p.workspace):
		return inWorkspace
	case !strings.HasPrefix(name, "/") && !strings.HasPrefix(name, "~"), strings.Contains(name, "$"):
		return common // it cannot be told
	case formats.InSharedDir(name):
		return elsewhere
	}
	if rest, ok := inHome(name); ok {
		return p.homeZone(name, rest)
	}
	top, _, _ := strings.Cut(name[1:], "/")
	if slices.Contains([]string{
		"", "bin", "sbin", "usr", "lib", "lib32", "lib64", "etc", "opt", "nix", "snap", "proc", "sys", "dev", "run", "tmp", "var",
		"go", "sandbox", "System", "Library", "Applications",
	}, top) {
		return common
	}
	if within(p.workspace, name) || name == "/home" || name == "/Users" {
		return above
	}
	return elsewhere
}

func (p *place) homeZone(name, rest string) zone {
	workspace, atHome := inHome(p.workspace)
	switch top, _, _ := strings.Cut(rest, "/"); {
	case atHome && name[0] == '~' && within(rest, workspace):
		return inWorkspace
	case rest == "" || atHome && within(workspace, rest):
		return above
	case strings.HasPrefix(rest, ".") || strings.Contains(rest, "/.") && strings.Contains(rest, "/skills"),
		slices.Contains([]string{"go", "bin", "tmp", "Library", "miniconda3", "anaconda3", "miniforge3", "node_modules"}, top):
		return common
	}
	return elsewhere
}

// inHome returns the part of name below a home folder.
func inHome(name string) (string, bool) {
	for _, home := range []string{"~", "/root", sandboxHome} {
		if within(name, home) {
			return strings.TrimPrefix(name[len(home):], "/"), true
		}
	}
	for _, homes := range []string{"/home/", "/Users/"} {
		if user, ok := strings.CutPrefix(name, homes); ok {
			_, rest, _ := strings.Cut(user, "/")
			return rest, true
		}
	}
	return "", false
}
