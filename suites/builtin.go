package suites

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bench/bench/internal/cache"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/skill"
)

//go:embed all:builtin
var builtin embed.FS

// Builtin lists the names of the built-in suites.
func Builtin() []string {
	entries, _ := builtin.ReadDir("builtin") // it is embedded
	var names []string
	for _, entry := range entries {
		if entry.Name() != sharedChecks {
			names = append(names, entry.Name())
		}
	}
	return names
}

// sharedChecks is the folder of graders that every built-in suite is given.
const sharedChecks = "checks"

// loadBuiltin unpacks a suite into the cache, so that later stages see plain paths.
func loadBuiltin(name string) (*Suite, error) {
	key, err := builtinKey(name)
	if err != nil {
		return nil, err
	}
	dir, err := cache.Once(context.Background(), "suites", key, false, func(dir string) error { return unpack(name, dir) })
	if err != nil {
		return nil, err
	}
	suite, err := loadFile(filepath.Join(dir, "suite.yaml"))
	if err != nil {
		return nil, err
	}
	suite.Origin.Source, suite.Origin.Local = name, false
	return suite, nil
}

// builtinKey changes with the suite's files, so that releases share a cache.
func builtinKey(name string) (string, error) {
	digest := filetree.NewDigest()
	for _, folder := range []string{name, sharedChecks} {
		err := fs.WalkDir(builtin, "builtin/"+folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := builtin.ReadFile(path)
			digest.AddText(path, string(data))
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return digest.Sum(), nil
}

func unpack(name, dir string) error {
	for folder, to := range map[string]string{name: dir, sharedChecks: filepath.Join(dir, sharedChecks)} {
		files, err := fs.Sub(builtin, "builtin/"+folder)
		if err != nil {
			return err
		}
		if err := os.CopyFS(to, files); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(dir, skill.BuiltinMark), nil, 0o644); err != nil {
		return err
	}
	suite, err := loadFile(filepath.Join(dir, "suite.yaml"))
	if err != nil || suite.Target == nil || skill.IsURL(suite.Target.Repo) {
		return err
	}
	return gitrepo.InitFrom(suite.Target.Repo)
}
