package workspace

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/bench/bench/internal/cache"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/internal/textfile"
)

const (
	buildsCache  = "builds"
	basesCache   = "bases"
	buildTimeout = 2 * time.Hour
)

// usualBuild returns the command that builds a project of a known kind, or "".
func usualBuild(dir string) string {
	has := func(name string) bool { return disk.Exists(filepath.Join(dir, name)) }
	switch {
	case has("Cargo.toml"):
		return "cargo build --release"
	case has("go.mod"):
		// With -o, go refuses a module that has no program.
		return `if go list -f '{{.Name}}' ./... | grep -qx main; then go build -o bin/ ./...; else go build ./...; fi`
	case has("package.json"):
		return npmBuild(readManifest(dir), has("package-lock.json"))
	case has("Makefile") || has("makefile") || has("GNUmakefile"):
		return "make"
	}
	return ""
}

// A manifest is a package.json.
type manifest struct {
	Name                                   string
	Bin                                    json.RawMessage
	Scripts, Dependencies, DevDependencies map[string]string
}

func readManifest(dir string) (m manifest) {
	if e, err := (layers.Stack{dir}).Stat("package.json", dir); err == nil {
		text, _ := textfile.Read(e.Host)
		_ = json.Unmarshal([]byte(text), &m) // what cannot be read declares nothing
	}
	return m
}

// programs returns the package's programs: their paths by their names.
func (m manifest) programs() map[string]string {
	var one string
	if json.Unmarshal(m.Bin, &one) == nil {
		return map[string]string{path.Base(m.Name): one}
	}
	var many map[string]string
	_ = json.Unmarshal(m.Bin, &many)
	return many
}

func npmBuild(m manifest, locked bool) string {
	var steps []string
	if len(m.Dependencies)+len(m.DevDependencies) > 0 {
		install := "npm install"
		if locked {
			install = "npm ci"
		}
		steps = append(steps, install+" --no-audit --no-fund")
	}
	if m.Scripts["build"] != "" {
		steps = append(steps, "npm run build")
	}
	return strings.Join(steps, " && ")
}

// build sets t.built. The build runs at the path where agents later see its
// result, since scripts and virtual environments remember that path.
func (t *Target) build(ctx context.Context, sb *sandbox.Sandbox, command string) (err error) {
	o := t.options
	t.built, t.Build = t.source, secret.WithoutLogins(command)
	if command == "" {
		return nil
	}
	key := fmt.Sprintf("%q", append([]string{gitrepo.Key(t.source), command, sb.Name(), sb.Image(), runtime.GOOS, runtime.GOARCH}, o.Env...))
	if o.NoBuild {
		if dir, ok := cache.Lookup(buildsCache, key); ok {
			t.built = dir
		} else {
			t.Build = ""
		}
		return nil
	}
	t.built, err = cache.Once(ctx, buildsCache, key, o.Fresh, func(dir string) error {
		o.Progress(fmt.Sprintf("building %s: %s", t.name(), t.Build))
		if err := disk.Copy(dir, t.source, disk.CopyOptions{}); err != nil {
			return err
		}
		// Build scripts often ask git for a version.
		if err := gitrepo.InitFrom(dir); err != nil {
			return err
		}
		if err := runBuild(ctx, sb, dir, command, o.Env); err != nil {
			return fmt.Errorf("the build of %s failed: %w\nSet the command with --build, pass it a variable with --env, or skip it with --no-build%s", t.name(), err,
				strings.TrimSuffix(".\n"+t.submoduleNote(), "\n"))
		}
		return disk.Remove(filepath.Join(dir, ".git"))
	})
	return err
}

func runBuild(ctx context.Context, sb *sandbox.Sandbox, dir, command string, env []string) error {
	box, err := sb.Scratch()
	if err != nil {
		return err
	}
	defer box.Close()
	tree := sandbox.Mount{Host: dir, At: builtPath, Writable: true}
	c := sandbox.Command{Args: shellArgs(command), Env: env, Dir: box.Inside(tree), Mounts: []sandbox.Mount{tree}}
	return runLogged(ctx, box, c, buildTimeout)
}
