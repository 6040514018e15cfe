package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/shell"
)

// A program is one that the target puts first on PATH.
type program struct {
	name string
	// file is a slash path in the built tree; or, for a program that bench did not
	// build, an absolute path as commands see it.
	file string
}

// outputFolders are where builds usually leave programs, likeliest first.
var outputFolders = []string{"target/release", "target/debug", "bin", ".", "build", "out", "dist", "build/bin", ".venv/bin"}

// findPrograms finds the program that t.Bin names, or else all that the build made.
func (t *Target) findPrograms(ctx context.Context, sb *sandbox.Sandbox, noBuild bool) error {
	if t.Bin == "" {
		t.programs = t.madePrograms()
		if len(t.programs) == 0 {
			if file, ok := findInUsualFolders(t.built, t.name()); ok { // a script named after its repository
				t.programs = []program{{t.name(), file}}
			}
		}
		if i := slices.IndexFunc(t.programs, func(p program) bool { return p.name == t.name() || len(t.programs) == 1 }); i >= 0 {
			t.Bin = t.programs[i].name
		}
		return nil
	}
	bin := filepath.ToSlash(t.Bin)
	if file, ok := findProgram(t.built, bin); ok {
		t.programs = []program{{path.Base(bin), file}}
		return nil
	}
	if noBuild || filepath.IsAbs(t.Bin) {
		return t.findBuiltElsewhere(ctx, sb)
	}
	made := "the build made none"
	if t.built == t.source {
		made = "bench knows no way to build it"
	} else if programs := t.madePrograms(); len(programs) > 0 {
		made = "the build made " + someOf(programFiles(programs))
	}
	return fmt.Errorf("%s has no program %s (%s); name it with --target-bin, or set the build command with --build", t.name(), t.Bin, made)
}

func programFiles(programs []program) (files []string) {
	for _, p := range programs {
		files = append(files, p.file)
	}
	return files
}

// findBuiltElsewhere looks in the user's own checkout, and then on PATH.
func (t *Target) findBuiltElsewhere(ctx context.Context, sb *sandbox.Sandbox) error {
	name := filepath.Base(t.Bin)
	wanted, where := name, "the one that is installed"
	if filepath.IsAbs(t.Bin) {
		wanted, t.Bin = t.Bin, name
	} else if t.local != "" && sb.Image() == "" {
		if file, ok := findProgram(t.local, filepath.ToSlash(t.Bin)); ok {
			wanted, where = filepath.Join(t.local, file), file+" in the local folder"
		}
	}
	file, err := sb.LookPath(ctx, wanted)
	if err != nil {
		return errors.Join(ctx.Err(), fmt.Errorf("no program %s is built or installed; drop --no-build, or give its path with --target-bin", wanted))
	}
	t.programs = []program{{name, file}}
	t.buildNote = fmt.Sprintf("%s was not built from the target's commit: it is %s.", name, where)
	return nil
}

// findProgram returns the slash path of the program bin in dir.
func findProgram(dir, bin string) (string, bool) {
	if file, ok := declaredPrograms(dir)[bin]; ok {
		return file, true
	}
	if strings.Contains(bin, "/") {
		return path.Clean(bin), isProgram(dir, bin)
	}
	if file, ok := findInUsualFolders(dir, bin); ok {
		return file, true
	}
	found := ""
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.Name() == bin && isProgram(dir, name) && (found == "" || strings.Count(name, "/") < strings.Count(found, "/")) {
			found = name
		}
		return nil
	})
	return found, found != ""
}

func findInUsualFolders(dir, bin string) (string, bool) {
	for _, folder := range outputFolders {
		for _, name := range []string{bin, bin + ".exe"} {
			if file := path.Join(folder, name); isProgram(dir, file) {
				return file, true
			}
		}
	}
	return "", false
}

// isProgram reports whether the slash path name is a program within dir.
func isProgram(dir, name string) bool {
	e, err := layers.Stack{dir}.Stat(name, builtPath)
	return err == nil && e.Mode().IsRegular() && (e.Mode()&0o100 != 0 || path.Ext(name) == ".exe" || interpreter(e.Host) != "")
}

// interpreter returns the command on the first line of a script, or "".
func interpreter(host string) string {
	file, err := os.Open(host)
	if err != nil {
		return ""
	}
	defer file.Close()
	head := make([]byte, 256)
	n, _ := file.Read(head)
	line, _, _ := strings.Cut(string(head[:n]), "\n")
	if command, ok := strings.CutPrefix(line, "#!"); ok {
		return strings.TrimSpace(command)
	}
	return ""
}

func declaredPrograms(dir string) map[string]string {
	programs := readManifest(dir).programs()
	maps.DeleteFunc(programs, func(name, file string) bool {
		return !filepath.IsLocal(name) || name != filepath.Base(name) || !isProgram(dir, file)
	})
	return programs
}

// madePrograms returns those that package.json declares, and those that the build left in the usual places.
func (t *Target) madePrograms() []program {
	files := map[string]string{}
	maps.Copy(files, declaredPrograms(t.built))
	for _, folder := range outputFolders[:len(outputFolders)-1] { // not .venv/bin, which is full of other packages' programs
		entries, _ := os.ReadDir(filepath.Join(t.built, folder))
		for _, e := range entries {
			file, name := path.Join(folder, e.Name()), strings.TrimSuffix(e.Name(), ".exe")
			if files[name] == "" && path.Ext(name) == "" && isProgram(t.built, file) && !disk.Exists(filepath.Join(t.source, file)) {
				files[name] = file
			}
		}
	}
	var programs []program
	for _, name := range slices.Sorted(maps.Keys(files)) {
		programs = append(programs, program{name, path.Clean(files[name])})
	}
	return programs
}

// mountPrograms returns the mounts and PATH entries that put the target's programs first on PATH. built
// is the built tree, from which the guidance and the answers may have been removed.
func (t *Target) mountPrograms(sb *sandbox.Sandbox, built string) (c sandbox.Contents, err error) {
	if len(t.programs) == 0 {
		return c, nil
	}
	dir, err := sb.TempDir()
	if err != nil {
		return c, err
	}
	tree, bin := sandbox.Mount{Host: built, At: builtPath}, sandbox.Mount{Host: dir, At: binPath}
	for _, p := range t.programs {
		if filepath.IsAbs(p.file) {
			err = os.Symlink(p.file, filepath.Join(dir, p.name))
		} else {
			err = linkProgram(filepath.Join(dir, p.name), built, sb.Inside(tree), p.file)
		}
		if err != nil {
			return c, err
		}
	}
	return sandbox.Contents{Mounts: []sandbox.Mount{tree, bin}, Path: []string{sb.Inside(bin)}}, nil
}

// linkProgram makes link start a file of the built tree. A script that was
// committed without its run bit, as npm allows, is started through its interpreter.
func linkProgram(link, built, inside, file string) error {
	e, err := layers.Stack{built}.Stat(file, builtPath)
	if err != nil {
		return fmt.Errorf("the target's program is part of the guidance under test, so the baseline cannot have it; leave out --target-bin, or move it out of the skill's folder: %w", err)
	}
	target := path.Join(filepath.ToSlash(inside), file)
	if command := interpreter(e.Host); command != "" && e.Mode()&0o100 == 0 {
		script := fmt.Sprintf("#!/bin/sh\nexec %s %s \"$@\"\n", command, shell.Quote(target))
		return os.WriteFile(link, []byte(script), 0o755)
	}
	return os.Symlink(target, link)
}
