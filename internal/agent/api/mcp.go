package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/clip"
)

// addMCPTools offers the model a server's tools. The loop runs outside the sandbox, so it
// reaches servers only by URL, and never starts one.
func (l *loop) addMCPTools(ctx context.Context, server agent.MCPServer) (disconnect func(), err error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: Version}, nil)
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: server.URL, DisableStandaloneSSE: true}, nil)
	if err != nil {
		return nil, err
	}
	disconnect = func() { _ = session.Close() }
	for t, err := range session.Tools(ctx, nil) {
		if err != nil {
			disconnect()
			return nil, err
		}
		schema, _ := json.Marshal(t.InputSchema) // it was decoded from JSON
		l.addTool(l.mcpName(server.Name, t.Name), t.Description, string(schema), mcpTool(session, t.Name))
	}
	return disconnect, nil
}

// mcpName is Claude Code's name for a tool, within what providers accept: 64
// letters, digits, hyphens and underscores.
func (l *loop) mcpName(server, tool string) string {
	name := strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, "mcp__"+server+"__"+tool)
	if len(name) > 64 || l.tools[name] != nil {
		return fmt.Sprintf("%.58s_%d", name, len(l.tools))
	}
	return name
}

func mcpTool(session *mcp.ClientSession, name string) tool {
	return typed(func(ctx context.Context, args map[string]json.RawMessage) (toolResult, error) {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: args})
		if ctx.Err() != nil {
			return toolResult{}, ctx.Err()
		} else if err != nil {
			return refusal("%v", err)
		}
		out := clip.EndsBuffer(maxOutput)
		for _, part := range result.Content {
			if text, ok := part.(*mcp.TextContent); ok {
				_, _ = io.WriteString(out, text.Text+"\n")
			} else {
				_, _ = io.WriteString(out, "[content that is not text]\n")
			}
		}
		if len(result.Content) == 0 && result.StructuredContent != nil {
			_ = json.NewEncoder(out).Encode(result.StructuredContent)
		}
		return toolResult{output: strings.TrimSuffix(out.String(), "\n"), failed: result.IsError}, nil
	})
}
