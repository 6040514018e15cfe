package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bench/bench/internal/cache"
	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/record"
)

const generateTimeout = 30 * time.Minute

// Generate runs a command in a copy of the built target, and returns the
// guidance that it made: a skill that it wrote, else a rules file that it wrote,
// else what it printed. The result is cached, so that an experiment can be
// resumed with a generator that never says the same thing twice.
func (t *Target) Generate(ctx context.Context, sb *sandbox.Sandbox, command string, env []string) (*skill.Skill, error) {
	key, cached := fmt.Sprintf("%q %q %q %s", cacheIdentity(t.built), command, env, programStamp(command)), true
	dir, err := cache.Once(ctx, "guides", key, t.options.Fresh, func(dir string) error {
		cached = false
		g, err := t.generate(ctx, sb, command, env)
		if err != nil {
			return err
		}
		if g.Properties().OwnFolder {
			dir = filepath.Join(dir, g.Name)
		}
		return g.Install(dir)
	})
	if err != nil {
		return nil, err
	}
	if cached {
		t.options.Progress("using the guidance that --guide-cmd made earlier; --fresh makes it again")
	}
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) != 1 {
		return nil, cmp.Or(err, fmt.Errorf("the cache at %s is damaged; add --fresh", dir))
	}
	g, err := skill.Committed(dir, filepath.Join(dir, entries[0].Name()))
	if err == nil {
		g.Origin = record.Origin{Source: secret.WithoutLogins(command), Hash: g.Origin.Hash}
	}
	return g, err
}

// programStamp changes when a program that the command names is replaced or edited.
func programStamp(command string) string {
	stamp := ""
	for word := range strings.FieldsSeq(command) {
		if program, err := exec.LookPath(word); err == nil {
			if info, err := os.Stat(program); err == nil {
				stamp += fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return stamp
}

func (t *Target) generate(ctx context.Context, sb *sandbox.Sandbox, command string, env []string) (*skill.Skill, error) {
	box, err := t.openBuilt(ctx, sb, command)
	if err != nil {
		return nil, err
	}
	defer box.Close()
	before, err := box.Snapshot()
	if err != nil {
		return nil, err
	}
	limited, stop := context.WithCancel(ctx)
	defer stop()
	printed := &clip.Buffer{Head: textfile.MaxSize, Full: stop}
	err = runLogged(limited, box, sandbox.Command{Args: shellArgs(command), Env: env, Stdout: printed}, generateTimeout)
	if ctx.Err() == nil && limited.Err() != nil {
		err = fault.Environment("it printed more than the limit of %d MiB", textfile.MaxSize>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("--guide-cmd failed: %w", err)
	}
	g, err := t.generated(ctx, sb, before, box.Files(), printed.String())
	if err != nil {
		return nil, fmt.Errorf("--guide-cmd: %w", err)
	}
	return g, nil
}

// openBuilt returns a box whose workspace is the built target, in which the
// program that starts the command can be found.
func (t *Target) openBuilt(ctx context.Context, sb *sandbox.Sandbox, command string) (*sandbox.Box, error) {
	if words := strings.Fields(command); len(words) > 0 && filepath.IsAbs(words[0]) {
		_, _ = sb.LookPath(ctx, words[0]) // if it is missing, the shell says so
	}
	c, err := t.mountPrograms(sb, t.built)
	if err != nil {
		return nil, err
	}
	base, err := cachedCopyWithout(basesCache, t.source, &removal{}, gitrepo.InitFrom)
	if err != nil {
		return nil, err
	}
	c.Layers, c.Files = layers.Stack{base, t.built}, math.MaxInt // a built tree can be huge, so ask for an overlay and not a copy
	return sb.NewBox(c)
}

func (t *Target) generated(ctx context.Context, sb *sandbox.Sandbox, before, after layers.Stack, printed string) (*skill.Skill, error) {
	var written []string
	layers.Compare(before, after, func(d layers.Difference) {
		if d.After != nil && !strings.Contains(d.Name, "node_modules/") {
			written = append(written, d.Name)
		}
	})
	slices.Sort(written)
	if file := t.likeliestSkill(written); file != "" {
		dir, err := sb.TempDir()
		if err != nil {
			return nil, err
		}
		dir = filepath.Join(dir, path.Base(path.Join(t.toolName(), path.Dir(file))))
		if path.Dir(file) != "." {
			if err := after.Sub(path.Dir(file)).Copy(dir); err != nil {
				return nil, err
			}
			return findOne(ctx, dir)
		}
		return writtenSkill(after, t.toolName(), file)
	}
	for _, name := range guidance.AllRulesNames {
		if slices.Contains(written, name) {
			return writtenRules(sb, after, name, written)
		}
	}
	text, err := textfile.ReadAll(strings.NewReader(printed), "its output")
	if err != nil || strings.TrimSpace(text) == "" {
		return nil, cmp.Or(err, errors.New("it printed nothing, and wrote no SKILL.md or AGENTS.md; have it do one of these"))
	}
	if strings.HasPrefix(text, "---") {
		return skill.FromText(record.Skill, t.toolName(), text)
	}
	return skill.FromText(record.Rules, guidance.CommonRules, text)
}

// writtenRules reads a rules file that the generator wrote. The other Markdown that
// it wrote is copied beside it first, so that the rules' imports can be expanded.
func writtenRules(sb *sandbox.Sandbox, files layers.Stack, name string, written []string) (*skill.Skill, error) {
	dir, err := sb.TempDir()
	if err != nil {
		return nil, err
	}
	for _, file := range written {
		if file != name && path.Ext(file) != ".md" {
			continue
		}
		text, err := readText(files, file)
		if err != nil && file != name {
			continue // if the rules import it, they warn of it
		}
		host := filepath.Join(dir, file)
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(host), 0o755), os.WriteFile(host, []byte(text), 0o644)); err != nil {
			return nil, err
		}
	}
	return skill.Committed(dir, filepath.Join(dir, name))
}

func writtenSkill(files layers.Stack, name, file string) (*skill.Skill, error) {
	text, err := readText(files, file)
	if err != nil {
		return nil, err
	}
	return skill.FromText(record.Skill, name, text)
}
