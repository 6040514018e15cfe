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

// A gateway offers one run's servers on a loopback port of its own. Its address
// holds a random word, since every run can reach every port.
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
	theirs := session.InitializeResult()
	ours := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	if c := theirs.Capabilities; c != nil && c.Resources != nil {
		ours.Resources = &mcp.ResourceCapabilities{}
	}
	if c := theirs.Capabilities; c != nil && c.Prompts != nil {
		ours.Prompts = &mcp.PromptCapabilities{}
	}
	server := mcp.NewServer(&mcp.Implementation{Name: config.Name, Version: "1"},
		&mcp.ServerOptions{Instructions: theirs.Instructions, Capabilities: ours})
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
	return result, bare(err)
}

// bare returns a server's refusal in its own words, without the library's.
func bare(err error) error {
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return refusal
	}
	return err
}

// fill puts the server's entries into a list that the gateway left empty.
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

// detach keeps the end of ctx and drops its values. The library keeps a
// request's protocol version there, and would send it on.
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
		if all = append(all, entry); len(all) > maxListed {
			return nil, fmt.Errorf("it lists more than %d entries", maxListed)
		}
	}
	return all, nil
}
