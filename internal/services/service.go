package services

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/gofrs/flock"

	"github.com/bench/bench/internal/cache"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/taskcmd"
	"github.com/bench/bench/suites"
)

func (s *Services) startServices(ctx context.Context, box *sandbox.Box) error {
	fixed := func(service suites.Service) bool { _, port := s.serverBehind(service.Name); return port != "" }
	if !s.sb.Isolates() && slices.ContainsFunc(s.task.Services, fixed) {
		if err := s.lockFixedPorts(ctx); err != nil {
			return err
		}
	}
	for _, service := range s.task.Services {
		if err := s.startService(ctx, box, service); err != nil {
			return fmt.Errorf("service %s: %w", service.Name, err)
		}
	}
	return nil
}

// startService starts a service, and waits until it listens. It gets a free port in
// $PORT, unless the suite fixes the port. Parallel runs cannot share a fixed port, so
// in that case the service gets a network of its own.
func (s *Services) startService(ctx context.Context, box *sandbox.Box, service suites.Service) (err error) {
	isServer, port := s.serverBehind(service.Name)
	isolate := port != "" && s.sb.Isolates()
	if !isolate {
		if port, err = freePort(ctx, port); err != nil {
			return err
		}
	}
	c := taskcmd.Command(box, s.task, append(slices.Concat(s.env, s.Env), "PORT="+port))
	c.Args = commandLine(service.Command, service.Args, c.Env)
	if c.Dir, err = s.serviceDir(box, service); err != nil {
		return err
	}
	dial := loopback(port)
	if isolate {
		if dial, err = s.isolate(box, &c, port); err != nil {
			return err
		}
	}
	if err := s.spawn(box, c).await(ctx, dial.await); err != nil {
		return fmt.Errorf("it never listened on its port ($PORT, %s): %w", port, err)
	}
	s.dialers[service.Name] = dial
	if !isServer {
		s.Env = append(s.Env, urlVariable(service.Name)+"=http://localhost:"+port)
	}
	return nil
}

func (s *Services) serviceDir(box *sandbox.Box, service suites.Service) (string, error) {
	if service.Dir == "" {
		return "", nil
	}
	within, err := filepath.Rel(s.task.Case, service.Dir)
	if err != nil || !filepath.IsLocal(within) {
		return "", fmt.Errorf("its folder %s is outside the suite's", service.Dir)
	}
	return path.Join(taskcmd.Case(box, s.task), filepath.ToSlash(within)), nil
}

// isolate puts c in a network of its own, and returns the way to its port.
func (s *Services) isolate(box *sandbox.Box, c *sandbox.Command, port string) (dialer, error) {
	sockets := sandbox.Mount{Host: filepath.Join(s.dir, strconv.Itoa(len(s.dialers))), At: sandbox.Root + "/mcp/bridge", Writable: true}
	c.Offline = true
	c.Mounts = append(c.Mounts, sockets, s.helper)
	c.Args = append([]string{box.Inside(s.helper), helperFlag, "bridge", box.Inside(sockets) + "/s", port}, c.Args...)
	return socketFile(filepath.Join(sockets.Host, "s")), os.Mkdir(sockets.Host, 0o700)
}

// lockFixedPorts waits until no other run on this machine uses a fixed port. There is
// one lock for all ports, so that runs that need several cannot deadlock.
func (s *Services) lockFixedPorts(ctx context.Context) error {
	dir, err := cache.Dir("locks")
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "ports"))
	s.onClose(lock.Close)
	_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	return err
}

// freePort returns port if nothing listens there, or for "" any free port.
func freePort(ctx context.Context, port string) (string, error) {
	if port != "" {
		if loopback(port).answers(ctx) {
			return "", fault.Environment("its port %s is in use; end that program, or drop the port from the server's url and listen on $PORT", port)
		}
		return port, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, err = net.SplitHostPort(listener.Addr().String())
	return port, errors.Join(err, listener.Close())
}

// serverBehind reports whether an MCP server is reached through the service, and on
// which port if its address names one.
func (s *Services) serverBehind(service string) (isServer bool, port string) {
	for _, server := range s.task.MCP {
		if address, err := s.address(server); err == nil && serviceOf(server, address) == service {
			return true, address.Port()
		}
	}
	return false, ""
}

// serviceOf returns the name of the service, if there is one, at a server's address.
func serviceOf(server suites.MCPServer, address *url.URL) string {
	if host := address.Hostname(); !slices.Contains([]string{"localhost", "127.0.0.1", "0.0.0.0", "::1"}, host) {
		return host
	}
	return server.Name
}

func urlVariable(service string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '_'
		}
		return unicode.ToUpper(r)
	}, service) + "_URL"
}
