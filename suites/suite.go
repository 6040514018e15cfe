// Package suites turns the files that describe tasks into one Suite type. Each
// format has its own loader, and nothing after it knows where a suite came from.
package suites

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/record"
)

// A Suite is a set of tasks, with the guidance and target that they are for.
type Suite struct {
	Name        string
	Description string
	Origin      record.Origin // Source is absolute if Local
	Skills      []string      // sources, as conditions.Load takes them; local ones are absolute
	Target      *Target       // nil if the tasks need none
	Tasks       []Task
	Models      []string // the default matrix for the api agent
	Judge       string   // the default for --judge
	JudgeSkill  string   // the source of a skill for the judge
	Warnings    []string

	Subject string // the skill that the checks of another tool's suite ask about; see Bind
}

// A Target is the repository that the agent works in.
type Target struct {
	Repo  string `json:"repo" jsonschema:"A git URL, or the path of a repository."`
	Ref   string `json:"ref,omitempty" jsonschema:"A branch, tag or commit."`
	Build string `json:"build,omitempty" jsonschema:"The build command. Cargo, Go, npm and Make projects need none."`
	Bin   string `json:"bin,omitempty" jsonschema:"The name or path of the built program, which goes first on PATH."`

	NoSubmodules bool `json:"no_submodules,omitempty" jsonschema:"Leave the submodules empty, where the build and the tasks need none."`
}

// A Task is a prompt and its checks, with all that it takes to run them. The
// suite's defaults are already folded in.
type Task struct {
	record.Task
	// Case is the host folder that setup, graders and services see as $CASE;
	// empty if there is none. The agent never sees it.
	Case  string
	Files []File // copied in order, so a later one wins
	Bin   string // a host folder that goes first on PATH
	// WorkBin puts $WORK/bin ahead of Bin for setup and the agent, never for graders.
	WorkBin bool
	Setup   []string
	Cleanup []string
	Env     map[string]string
	// NeedEnv names the user's variables that the task asks for. Only the user
	// can grant them.
	NeedEnv  []string
	System   string
	Timeout  time.Duration // 0 for the experiment's
	Solution string        // a command that does the task, for bench verify
	MCP      []MCPServer
	Services []Service
	// EditTests says whether the agent may change the tests that check it. If it is nil, the prompt decides.
	EditTests *bool

	Missing []string // inputs that another tool's suite names and does not have
}

// A File is an input that the workspace starts with.
type File struct {
	From string  // a host file, or a folder whose contents are copied
	To   string  // a slash path in the workspace; "." for its root
	Text *string // inline, in place of From
}

// An MCPServer is reached at URL, or started with Command.
type MCPServer struct {
	Name    string            `json:"-"`
	URL     string            `json:"url,omitempty" jsonschema:"The address of an HTTP server. Its host may be the name of a service."`
	Command string            `json:"command,omitempty" jsonschema:"A program that speaks MCP on standard input and output."`
	Args    []string          `json:"args,omitempty" jsonschema:"The command's arguments."`
	Env     map[string]string `json:"env,omitempty" jsonschema:"The command's variables. ${NAME} stands for a granted variable."`
	Headers map[string]string `json:"headers,omitempty" jsonschema:"HTTP headers. ${NAME} stands for a granted variable."`
	Allow   []string          `json:"allow,omitempty" jsonschema:"Offer these tools only."`
	Block   []string          `json:"block,omitempty" jsonschema:"Offer every tool but these."`
}

// A Service is a program that runs beside the agent and out of its sight.
type Service struct {
	Name    string   `json:"-"`
	Command string   `json:"command" jsonschema:"The program to start."`
	Args    []string `json:"args,omitempty" jsonschema:"Its arguments."`
	// Dir is a host folder within the task's Case.
	Dir string `json:"dir,omitempty" jsonschema:"The folder in which it runs; by default, that of this file."`
}

// Only keeps the named tasks, in the suite's order. No names keeps them all.
func (s *Suite) Only(names []string) error {
	if len(names) == 0 {
		return nil
	}
	var have []string
	for _, t := range s.Tasks {
		have = append(have, t.Name)
	}
	keep := map[string]bool{}
	for _, name := range names {
		if !slices.Contains(have, filetree.SafeName(name)) {
			return fmt.Errorf("suite %s has no task %q; its tasks are %s", s.Name, name, strings.Join(have, ", "))
		}
		keep[filetree.SafeName(name)] = true
	}
	s.Tasks = slices.DeleteFunc(s.Tasks, func(t Task) bool { return !keep[t.Name] })
	return nil
}

// Ready returns an error if a task lacks an input file. Such a suite still loads,
// so that it can be listed and its other tasks chosen with Only.
func (s *Suite) Ready() error {
	for _, t := range s.Tasks {
		if len(t.Missing) > 0 {
			return fmt.Errorf("task %s of suite %s needs %s, which is missing; add it, or pick other tasks with --only",
				t.Name, s.Name, t.Missing[0])
		}
	}
	return nil
}
