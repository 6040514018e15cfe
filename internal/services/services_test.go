package services

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/suites"
)

func TestMain(m *testing.M) {
	RunHelper()
	m.Run()
}

func TestAProgramThatCannotBeTheHelperIsToldWhatToCall(t *testing.T) {
	canBeHelper.Store(false)
	defer canBeHelper.Store(true)
	_, err := Start(t.Context(), nil, suites.Task{MCP: []suites.MCPServer{{Name: "library"}}}, nil)
	if err == nil || !strings.Contains(err.Error(), "runner.RunHelper()") {
		t.Errorf("got %v", err)
	}
}

// library serves two pages of tools and a resource, to whoever has the token.
func library(t *testing.T, versions ...string) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "library"}, &mcp.ServerOptions{PageSize: 1, Instructions: "Be quiet.", SupportedProtocolVersions: versions})
	for _, name := range []string{"burn", "lend", "wait"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)},
			func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				if name == "wait" {
					<-t.Context().Done()
				}
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: name + string(r.Params.Arguments)}}}, nil
			})
	}
	server.AddResource(&mcp.Resource{Name: "hours", URI: "info://hours"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: "info://hours", Text: "9 to 5"}}}, nil
	})
	get := func(*http.Request) *mcp.Server { return server }
	routes := http.NewServeMux()
	routes.Handle("/mcp", mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: versions != nil}))
	routes.Handle("/sse", mcp.NewSSEHandler(get, nil))
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer open-sesame" {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(remote.Close)
	return remote.URL
}

func connect(t *testing.T, url, token string) (*Services, error) {
	testenv.Need(t, "sh")
	t.Setenv("BENCH_CACHE", t.TempDir())
	sb, err := sandbox.Open(t.Context(), sandbox.Options{Kind: "none"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { sb.Close() })
	server := suites.MCPServer{Name: "books", URL: url, Headers: map[string]string{"Authorization": "Bearer ${TOKEN}"}, Block: []string{"burn"}}
	s, err := Start(t.Context(), sb, suites.Task{MCP: []suites.MCPServer{server}}, []string{"TOKEN=" + token})
	if err != nil {
		t.Fatal(err)
	}
	box, err := sb.NewBox(sandbox.Contents{Mounts: s.Mounts, Path: s.Path})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close(); box.Close() })
	return s, s.Connect(t.Context(), box)
}

// The test binary is the mcp program here, as that of any user of the Go API is.
func TestRemoteServer(t *testing.T) {
	for name, address := range map[string]func(*testing.T) string{
		"streamable":   func(t *testing.T) string { return library(t) + "/mcp" },
		"sse":          func(t *testing.T) string { return library(t) + "/sse" },
		"no handshake": func(t *testing.T) string { return library(t, mcp.SupportedProtocolVersions()[0]) + "/mcp" },
	} {
		t.Run(name, func(t *testing.T) {
			s, err := connect(t, address(t), "open-sesame")
			if err != nil {
				t.Fatal(err)
			}
			for _, version := range []string{"2025-03-26", ""} {
				useLibrary(t, s.Servers[0].URL, version)
			}
		})
	}
}

func useLibrary(t *testing.T, url, version string) {
	ctx := t.Context()
	agent, err := newClient().Connect(ctx, &mcp.StreamableClientTransport{Endpoint: url}, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	defer agent.Close()
	if got := agent.InitializeResult().Instructions; got != "Be quiet." {
		t.Errorf("instructions: %q", got)
	}
	if tools, err := collect(agent.Tools(ctx, nil)); err != nil || len(tools) != 2 || tools[0].Name != "lend" {
		t.Errorf("tools: %v, %v", tools, err)
	}
	result, err := agent.CallTool(ctx, &mcp.CallToolParams{Name: "lend", Arguments: json.RawMessage(`{"id":9007199254740993}`)})
	if err != nil || resultText(result) != `lend{"id":9007199254740993}` {
		t.Errorf("call: %v, %v", result, err)
	}
	if _, err := agent.CallTool(ctx, &mcp.CallToolParams{Name: "burn"}); err == nil || !strings.Contains(err.Error(), "unknown tool") {
		t.Errorf("a blocked tool: %v", err)
	}
	if hours, err := agent.ReadResource(ctx, &mcp.ReadResourceParams{URI: "info://hours"}); err != nil || hours.Contents[0].Text != "9 to 5" {
		t.Errorf("resource: %v, %v", hours, err)
	}
}

func TestRefusedToken(t *testing.T) {
	if _, err := connect(t, library(t)+"/mcp", "wrong"); err == nil || !strings.Contains(err.Error(), "Unauthorized") {
		t.Errorf("got %v", err)
	}
}

func TestCloseDoesNotWaitForStuckCall(t *testing.T) {
	s, err := connect(t, library(t)+"/mcp", "open-sesame")
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() {
		ended <- command{s.gateway.address, []string{"books"}, t.Output()}.run(t.Context(), []string{"call", "books.wait"})
	}()
	time.Sleep(100 * time.Millisecond)
	if err := s.Close(); err != nil || <-ended == nil {
		t.Errorf("Close: %v, or the call succeeded", err)
	}
}

func FuzzArguments(f *testing.F) {
	f.Add("id=007", `{"properties":{"id":{"type":"string"}}}`)
	f.Add(`{"a":[1]}`, "")
	f.Fuzz(func(t *testing.T, word, schema string) {
		if arguments, err := parseArguments([]string{word}, []byte(schema)); err == nil {
			if _, err := json.Marshal(arguments); err != nil {
				t.Error(err)
			}
		}
	})
}
