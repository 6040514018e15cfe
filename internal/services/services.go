// Package services gives one run its MCP servers and hidden local services.
//
// The agent talks only to a gateway in this process, which relays to the servers. That
// way every agent is offered the same tools, a server with state runs once however
// many clients it has, and the agent cannot read a server's source or headers.
package services

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/suites"
)

// startTimeout is how long a service has to listen, and a server to list its tools.
const startTimeout = 30 * time.Second

var errStartTimeout = fmt.Errorf("no answer within %s", startTimeout)

// Services are those of one run. For a task that has none, all is empty.
type Services struct {
	Servers []agent.MCPServer // for the agent's own MCP settings
	// Mounts and Path give the commands in the workspace the mcp program.
	Mounts []sandbox.Mount
	Path   []string
	Env    []string // has NAME_URL for each service that is no MCP server
	System string   // tells the agent of the mcp program

	sb      *sandbox.Sandbox
	task    suites.Task
	env     []string
	dir     string
	helper  sandbox.Mount
	gateway *gateway
	dialers map[string]dialer // by service
	closers []func() error
}

// Start starts the task's services, and returns when they listen. env holds the
// variables that they may see. The servers answer once Connect has returned.
func Start(ctx context.Context, sb *sandbox.Sandbox, task suites.Task, env []string) (*Services, error) {
	s := &Services{sb: sb, task: task, env: env, dialers: map[string]dialer{}}
	if len(task.MCP)+len(task.Services) == 0 {
		return s, nil
	}
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Services) start(ctx context.Context) (err error) {
	if s.helper, err = helperMount(); err != nil {
		return err
	}
	if s.dir, err = s.sb.TempDir(); err != nil {
		return err
	}
	s.onClose(func() error { return os.RemoveAll(s.dir) })
	box, err := s.sb.Scratch()
	if err != nil {
		return err
	}
	s.onClose(box.Close)
	s.Env = noProxy()
	if err := s.startServices(ctx, box); err != nil || len(s.task.MCP) == 0 {
		return err
	}
	return s.openGateway()
}

// noProxy returns the variables that exempt loopback from the user's proxy, if they
// have one. The sandbox passes the proxy on, and it could not reach the services.
func noProxy() []string {
	if os.Getenv("HTTP_PROXY")+os.Getenv("http_proxy")+os.Getenv("ALL_PROXY")+os.Getenv("all_proxy") == "" {
		return nil
	}
	hosts := strings.TrimSuffix("127.0.0.1,localhost,"+cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY")), ",")
	return []string{"NO_PROXY=" + hosts, "no_proxy=" + hosts}
}

func (s *Services) openGateway() (err error) {
	if s.gateway, err = newGateway(); err != nil {
		return err
	}
	s.onClose(s.gateway.close)
	var names []string
	for _, server := range s.task.MCP {
		names = append(names, server.Name)
		s.Servers = append(s.Servers, agent.MCPServer{Name: server.Name, URL: endpoint(s.gateway.address, server.Name)})
	}
	s.System = "These MCP servers can be used from the shell: " + strings.Join(names, ", ") +
		". `mcp list SERVER --schema` shows a server's tools, and `mcp call SERVER.TOOL name=value` calls one."

	bin := sandbox.Mount{Host: filepath.Join(s.dir, "bin"), At: sandbox.Root + "/mcp/bin"}
	s.Mounts, s.Path = []sandbox.Mount{bin, s.helper}, []string{s.sb.Inside(bin)}
	return writeScript(filepath.Join(bin.Host, "mcp"),
		s.sb.Inside(s.helper), helperFlag, "mcp", s.gateway.address, strings.Join(names, ","))
}

// writeScript writes a program that adds its arguments to a command.
func writeScript(path string, command ...string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte("#!/bin/sh\nexec "+shell.Quote(command...)+` "$@"`+"\n"), 0o755)
}

// Connect starts the stdio servers in the run's workspace, and returns when
// every server has listed its tools to the mcp program there. It is called
// after the task's setup, which may install a server.
func (s *Services) Connect(ctx context.Context, box *sandbox.Box) error {
	if s.gateway == nil {
		return nil
	}
	for _, server := range s.task.MCP {
		if err := s.connect(ctx, box, server); err != nil {
			return fmt.Errorf("MCP server %s: %w", server.Name, err)
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, errStartTimeout)
	defer cancel()
	output := &clip.Buffer{Tail: logSize}
	code, err := box.Run(ctx, sandbox.Command{Args: []string{"/bin/sh", "-c", "mcp list"}, Clean: true, Stderr: output})
	if err == nil && code != 0 {
		return fault.Environment("the mcp program does not work in the %s sandbox "+
			"(a container needs a Linux host, and a bench built with CGO_ENABLED=0): %s", s.sb.Name(), output.Trimmed())
	}
	return err
}

func (s *Services) onClose(f func() error) { s.closers = append(s.closers, f) }

// Close ends the servers and services. It is called before the workspace is closed.
func (s *Services) Close() error {
	var err error
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	s.closers = nil
	return err
}
