package suites

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/yamlfile"
	"github.com/bench/bench/record"
)

// apply returns t with the settings added: lists grow, maps merge by name and
// single values are replaced. Their paths are relative to the host folder base.
func (l *loader) apply(base string, t Task, s settings, at yamlfile.Place) (Task, error) {
	t.Setup = slices.Concat(t.Setup, s.Setup)
	t.Cleanup = slices.Concat(s.Cleanup, t.Cleanup) // cleanup runs in the reverse order of setup
	t.NeedEnv = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.NeedEnv, s.NeedEnv))))
	t.Env = merge(t.Env, s.Env)
	t.System = cmp.Or(s.System, t.System)
	t.Timeout = cmp.Or(time.Duration(s.Timeout), t.Timeout)
	t.EditTests = cmp.Or(s.EditTests, t.EditTests)
	t.MCP = withServers(t.MCP, s.MCP)
	var err error
	if s.Bin != "" {
		if t.Bin, err = l.folder(base, s.Bin); err != nil {
			return t, at.Errorf("bin: %w", err)
		}
	}
	if t.Services, err = l.withServices(base, t.Services, s.Services); err != nil {
		return t, at.Errorf("a service's folder: %w", err)
	}
	t.Files = slices.Clone(t.Files)
	for _, entry := range s.Files {
		file, err := l.input(base, entry)
		if err != nil {
			return t, entry.At.Errorf("%w", err)
		}
		t.Files = append(t.Files, file)
	}
	t.Checks, err = withChecks(t.Checks, s.Checks)
	return t, err
}

// merge returns the entries of both maps, with those of over winning.
func merge[V any](under, over map[string]V) map[string]V {
	if len(over) == 0 {
		return under
	}
	merged := make(map[string]V, len(under)+len(over))
	maps.Copy(merged, under)
	maps.Copy(merged, over)
	return merged
}

func withServers(servers []MCPServer, more map[string]MCPServer) []MCPServer {
	servers = slices.DeleteFunc(slices.Clone(servers), func(s MCPServer) bool { _, ok := more[s.Name]; return ok })
	for _, name := range slices.Sorted(maps.Keys(more)) {
		server := more[name]
		server.Name = name
		servers = append(servers, server)
	}
	return servers
}

func (l *loader) withServices(base string, services []Service, more map[string]Service) ([]Service, error) {
	services = slices.DeleteFunc(slices.Clone(services), func(s Service) bool { _, ok := more[s.Name]; return ok })
	for _, name := range slices.Sorted(maps.Keys(more)) {
		service := more[name]
		dir, err := l.folder(base, service.Dir)
		if err != nil {
			return nil, err
		}
		service.Name, service.Dir = name, dir
		services = append(services, service)
	}
	return services, nil
}

// input resolves one of the files that a workspace starts with.
func (l *loader) input(base string, entry fileEntry) (File, error) {
	file := File{To: entry.To, Text: entry.Text}
	if (entry.From == "") == (entry.Text == nil) {
		return file, errors.New("a file needs either from or text")
	}
	intoFolder := entry.To == "" || path.Clean(entry.To) == "." || strings.HasSuffix(filetree.Slash(entry.To), "/")
	if entry.Text != nil {
		if intoFolder {
			return file, errors.New("a file with text needs to, its name in the workspace")
		}
		err := cleanWorkPath(&file.To)
		return file, err
	}
	var err error
	if file.From, err = l.tree.Resolve(base, entry.From); err != nil {
		return file, err
	}
	file.To = cmp.Or(file.To, ".")
	if intoFolder && !isDir(file.From) {
		file.To += "/" + filepath.Base(filetree.Slash(entry.From))
	}
	err = cleanWorkPath(&file.To)
	return file, err
}

func withChecks(checks []record.Check, more []checkEntry) ([]record.Check, error) {
	checks = slices.Clone(checks)
	taken := map[string]bool{}
	for _, check := range checks {
		taken[check.Name] = true
	}
	for _, entry := range more {
		check := entry.Check
		check.Weight = orZero(entry.Weight)
		if entry.Weight != nil && (check.Weight <= 0 || check.Weight > 1e6) {
			return nil, entry.At.Errorf("weight must be above 0, and at most a million")
		}
		if check.Name != "" && taken[check.Name] {
			return nil, entry.At.Errorf("another check of this task is already named %q", check.Name)
		}
		if err := validateCheck(&check); err != nil {
			return nil, entry.At.Errorf("%w", err)
		}
		taken[check.Name] = true
		checks = append(checks, check)
	}
	return checks, nil
}
