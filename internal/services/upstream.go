package services

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/suites"
)

// handshakeVersion is the last version of MCP that opens with "initialize". It
// is tried first, as older servers may never answer the request that replaced it.
const handshakeVersion = "2025-11-25"

func newClient() *mcp.Client {
	return mcp.NewClient(&mcp.Implementation{Name: "mcp", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
}

func (s *Services) connect(ctx context.Context, box *sandbox.Box, server suites.MCPServer) error {
	err := s.connectAs(ctx, box, server, handshakeVersion)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok &&
		(refusal.Code == mcp.CodeUnsupportedProtocolVersion || refusal.Code == jsonrpc.CodeMethodNotFound) {
		return s.connectAs(ctx, box, server, "")
	}
	return err
}

func (s *Services) connectAs(ctx context.Context, box *sandbox.Box, server suites.MCPServer, version string) (err error) {
	var transport mcp.Transport
	p := process{context.Background(), &clip.Buffer{}}
	if server.URL != "" {
		transport, err = s.httpTransport(server)
	} else {
		transport, p, err = s.stdioTransport(box, server)
	}
	if err != nil {
		return err
	}
	return p.await(ctx, func(starting context.Context) error {
		// An SSE stream lasts only as long as the context that opened it.
		lasting, end := context.WithCancel(context.Background())
		defer context.AfterFunc(starting, end)()
		s.onClose(func() error { end(); return nil })
		session, err := newClient().Connect(lasting, transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
		if err != nil {
			return err
		}
		s.onClose(func() error {
			go session.Close() // it waits for calls that a stuck server will never answer
			return nil
		})
		if err := checkTools(starting, server, session); err != nil {
			return err
		}
		s.gateway.offer(server, session)
		return nil
	})
}

// checkTools refuses a misspelt name, which would withhold the wrong tools.
func checkTools(ctx context.Context, server suites.MCPServer, session *mcp.ClientSession) error {
	tools, err := collect(session.Tools(ctx, nil))
	if err != nil {
		return err
	}
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	for _, name := range slices.Concat(server.Allow, server.Block) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("the suite allows or blocks the tool %q, but its tools are %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}
