package suites

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/yamlfile"
	"github.com/bench/bench/record"
)

// addOptimizerCase adds the case whose folders are in base. Its values replace
// the defaults, but for MCP servers and services, which merge by name.
func (l *loader) addOptimizerCase(base, name string, doc yamlfile.Value, defaults optimizerSettings) error {
	if old := doc.Get("check", "artifacts"); old.Exists() {
		return old.Place().Errorf("skill-optimizer no longer has check or artifacts; use graders")
	}
	c := optimizerCase{optimizerSettings: defaults}
	if err := doc.Decode(&c); err != nil {
		return err
	}
	task := Task{
		Task: record.Task{Name: cmp.Or(name, c.Name), Prompt: c.Task}, Case: base, WorkBin: true,
		Setup: c.Setup, Cleanup: c.Cleanup, NeedEnv: c.Env, Timeout: time.Duration(c.Timeout),
	}
	if len(c.Graders) == 0 {
		return doc.Place().Errorf("case %s needs graders", task.Name)
	}
	for _, grader := range c.Graders {
		if grader.Command == "" {
			return grader.At.Errorf("a grader needs a command")
		}
		task.Checks = append(task.Checks, record.Check{Name: grader.Name, Run: grader.Command})
	}
	servers, err := optimizerServers(merge(defaults.Servers, c.Servers))
	if err != nil {
		return err
	}
	task.MCP = withServers(nil, servers)
	if err := l.addOptimizerFolders(&task, c.References, merge(defaults.Services, c.Services)); err != nil {
		return doc.Place().Errorf("case %s: %w", task.Name, err)
	}
	return l.add(task, doc.Place())
}

// addOptimizerFolders gives the task the folders that lie beside its file.
func (l *loader) addOptimizerFolders(task *Task, references string, services map[string]Service) error {
	from, err := l.folder(task.Case, cmp.Or(references, "references"))
	if err != nil {
		return err
	}
	if err := l.addSkillsIn(from); err != nil {
		return err
	}
	task.Files = []File{{From: from, To: "."}}
	for _, folder := range []File{{From: "workspace", To: "."}, {From: "bin", To: "bin"}} {
		if folder.From, err = l.folder(task.Case, folder.From); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		task.Files = append(task.Files, folder)
		if folder.To == "bin" {
			task.Bin = folder.From
		}
	}
	dir := task.Case
	if isDir(filepath.Join(dir, "mcp")) {
		if dir, err = l.folder(dir, "mcp"); err != nil {
			return err
		}
	}
	task.Services, err = l.withServices(dir, nil, services)
	return err
}

// addSkillsIn puts the skills that lie in a case's references under test.
func (l *loader) addSkillsIn(references string) error {
	files, err := skill.Search(references)
	for _, file := range files {
		if !slices.Contains(l.Skills, filepath.Dir(file)) {
			l.Skills = append(l.Skills, filepath.Dir(file))
		}
	}
	return err
}

func optimizerServers(written map[string]yamlfile.Value) (map[string]MCPServer, error) {
	servers := map[string]MCPServer{}
	for name, v := range written {
		if v.Get("auth").Text() == "oauth" {
			return nil, v.Place().Errorf("MCP server %s needs an OAuth login, which no run can give; send a token in headers", name)
		}
		var s MCPServer
		if err := errors.Join(
			v.Decode(&s),
			v.Get("baseUrl", "serverUrl", "base_url", "server_url").Decode(&s.URL),
			v.Get("allowedTools", "allowed_tools").Decode(&s.Allow),
			v.Get("blockedTools", "blocked_tools").Decode(&s.Block),
		); err != nil {
			return nil, err
		}
		servers[name] = s
	}
	return servers, nil
}
