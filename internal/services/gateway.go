package services

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"iter"
	"log"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bench/bench/suites"
)

// A gateway offers one run's servers on a loopback port of its own. Runs can reach
// each other's ports, so its address has a random path that only this run is told.
type gateway struct {
	address  string
	listener net.Listener
	routes   *http.ServeMux
	server   *http.Server
}

func newGateway() (*gateway, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	prefix := "/" + rand.Text()
	g := &gateway{address: "http://" + listener.Addr().String() + prefix, listener: listener, routes: http.NewServeMux()}
	g.server = &http.Server{
		Handler:           http.StripPrefix(prefix, g.routes),
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	go g.server.Serve(listener) //nolint:errcheck // it ends only by close
	return g, nil
}

func (g *gateway) close() error { return g.server.Close() }

func endpoint(gateway, server string) string { return gateway + "/" + url.PathEscape(server) }

// offer passes requests for the server on to its session.
func (g *gateway) offer(config suites.MCPServer, session *mcp.ClientSession) {
	upstream := session.InitializeResult()
	offered := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	if c := upstream.Capabilities; c != nil && c.Resources != nil {
		offered.Resources = &mcp.ResourceCapabilities{}
	}
	if c := upstream.Capabilities; c != nil && c.Prompts != nil {
		offered.Prompts = &mcp.PromptCapabilities{}
	}
	server := mcp.NewServer(&mcp.Implementation{Name: config.Name, Version: "1"},
		&mcp.ServerOptions{Instructions: upstream.Instructions, Capabilities: offered})
	server.AddReceivingMiddleware(relay{config, session}.handle)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true})
	g.routes.Handle(endpoint("", config.Name), handler)
}

// A relay answers for a server, less the tools that the suite withholds.
type relay struct {
	config  suites.MCPServer
	session *mcp.ClientSession
}

func (r relay) offers(tool string) bool {
	return (r.config.Allow == nil || slices.Contains(r.config.Allow, tool)) && !slices.Contains(r.config.Block, tool)
}

// handle builds each request anew, since the two sides may speak different
// versions of the protocol.
func (r relay) handle(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		switch p := request.GetParams().(type) {
		case *mcp.CallToolParamsRaw:
			return r.call(detach(ctx), p)
		case *mcp.ReadResourceParams:
			return r.session.ReadResource(detach(ctx), &mcp.ReadResourceParams{URI: p.URI})
		case *mcp.GetPromptParams:
			return r.session.GetPrompt(detach(ctx), &mcp.GetPromptParams{Name: p.Name, Arguments: p.Arguments})
		}
		result, err := next(ctx, method, request)
		if err != nil {
			return nil, err
		}
		return result, r.fill(detach(ctx), result)
	}
}

func (r relay) call(ctx context.Context, p *mcp.CallToolParamsRaw) (mcp.Result, error) {
	if !r.offers(p.Name) {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown tool %q", p.Name)}
	}
	params := &mcp.CallToolParams{Name: p.Name}
	if len(p.Arguments) > 0 {
		params.Arguments = p.Arguments
	}
	result, err := r.session.CallTool(ctx, params)
	return result, serverError(err)
}

// serverError returns the server's own error, if err holds one, without the text that
// the MCP library wraps around it.
func serverError(err error) error {
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return refusal
	}
	return err
}

// fill answers a request for a list. The gateway has no tools, resources or prompts of
// its own, so result is empty, and gets those of the real server.
func (r relay) fill(ctx context.Context, result mcp.Result) (err error) {
	switch list := result.(type) {
	case *mcp.ListToolsResult:
		list.Tools, err = collect(r.session.Tools(ctx, nil))
		list.Tools = slices.DeleteFunc(list.Tools, func(tool *mcp.Tool) bool { return !r.offers(tool.Name) })
	case *mcp.ListResourcesResult:
		list.Resources, err = collect(r.session.Resources(ctx, nil))
	case *mcp.ListResourceTemplatesResult:
		list.ResourceTemplates, err = collect(r.session.ResourceTemplates(ctx, nil))
	case *mcp.ListPromptsResult:
		list.Prompts, err = collect(r.session.Prompts(ctx, nil))
	}
	return err
}

// detach returns a context that ends with ctx but has none of its values. The MCP
// library keeps the agent's protocol version in a value, and would pass it on to a
// server that may speak another.
func detach(ctx context.Context) context.Context { return valueless{ctx} }

type valueless struct{ context.Context }

func (valueless) Value(any) any { return nil }

// maxListed bounds a list, against a server whose pages never end.
const maxListed = 10_000

func collect[T any](pages iter.Seq2[T, error]) ([]T, error) {
	all := []T{}
	for entry, err := range pages {
		if err != nil {
			return nil, err
		}
		all = append(all, entry)
		if len(all) > maxListed {
			return nil, fmt.Errorf("it lists more than %d entries", maxListed)
		}
	}
	return all, nil
}
