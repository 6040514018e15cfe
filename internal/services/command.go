package services

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

const usage = `usage: mcp list [SERVER] [--schema]
       mcp call SERVER.TOOL [name=value ...] [JSON-OBJECT]`

// A command is the mcp program that the agent finds on its PATH.
type command struct {
	gateway string // its address, to which a server's name is added
	servers []string
	out     io.Writer
}

func (c command) run(ctx context.Context, args []string) error {
	switch {
	case len(args) == 0 || args[0] == "help" || slices.Contains(args, "--help") || slices.Contains(args, "-h"):
		_, err := fmt.Fprintf(c.out, "%s\nservers: %s\n", usage, strings.Join(c.servers, ", "))
		return err
	case args[0] == "list":
		return c.list(ctx, args[1:])
	case args[0] == "call" && len(args) > 1:
		return c.call(ctx, args[1], args[2:])
	}
	return errors.New(usage)
}

func (c command) list(ctx context.Context, args []string) error {
	schemas := slices.Contains(args, "--schema")
	names := slices.DeleteFunc(args, func(arg string) bool { return arg == "--schema" })
	if len(names) == 0 {
		names = c.servers
	}
	for _, name := range names {
		session, tools, err := c.open(ctx, name)
		if err != nil {
			return err
		}
		for _, tool := range tools {
			c.describe(name, tool, schemas)
		}
		session.Close()
	}
	return nil
}

// describe prints a tool as a signature, in which "?" marks what is optional.
func (c command) describe(server string, tool *mcp.Tool, withSchema bool) {
	schema := schemaOf(tool)
	required := gjson.GetBytes(schema, "required").Array()
	var parameters []string
	for name, property := range gjson.GetBytes(schema, "properties").ForEach {
		parameter := name.Str
		if !slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == name.Str }) {
			parameter += "?"
		}
		if kind := typesOf(property); kind != "" {
			parameter += ": " + kind
		}
		parameters = append(parameters, parameter)
	}
	fmt.Fprintf(c.out, "%s.%s(%s)\n", server, tool.Name, strings.Join(parameters, ", "))
	for line := range strings.Lines(strings.TrimSpace(tool.Description)) {
		fmt.Fprintln(c.out, "  "+strings.TrimRight(line, "\n"))
	}
	if withSchema {
		fmt.Fprintf(c.out, "  %s\n", schema)
	}
}

func (c command) call(ctx context.Context, target string, words []string) error {
	server, name := c.split(target)
	if name == "" && len(words) > 0 {
		name, words = words[0], words[1:]
	}
	session, tools, err := c.open(ctx, server)
	if err != nil {
		return err
	}
	defer session.Close()
	i := slices.IndexFunc(tools, func(tool *mcp.Tool) bool { return tool.Name == name })
	if i < 0 {
		return fmt.Errorf("server %s has no tool %q; see 'mcp list %s'", server, name, server)
	}
	arguments, err := parseArguments(words, schemaOf(tools[i]))
	if err != nil {
		return err
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return serverError(err)
	}
	if result.IsError {
		return errors.New(resultText(result))
	}
	_, err = fmt.Fprintln(c.out, resultText(result))
	return err
}

// split parts SERVER.TOOL, where either name may hold dots.
func (c command) split(target string) (server, tool string) {
	server, tool, _ = strings.Cut(target, ".")
	for _, name := range c.servers {
		if rest, ok := strings.CutPrefix(target, name+"."); ok && len(name) > len(server) {
			server, tool = name, rest
		}
	}
	return server, tool
}

func (c command) open(ctx context.Context, server string) (*mcp.ClientSession, []*mcp.Tool, error) {
	if !slices.Contains(c.servers, server) {
		return nil, nil, fmt.Errorf("no server %q; the servers are %s", server, strings.Join(c.servers, ", "))
	}
	transport := &mcp.StreamableClientTransport{Endpoint: endpoint(c.gateway, server), DisableStandaloneSSE: true}
	session, err := newClient().Connect(ctx, transport, nil)
	if err != nil {
		return nil, nil, fmt.Errorf("server %s: %w", server, err)
	}
	tools, err := collect(session.Tools(ctx, nil))
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("server %s: %w", server, err), session.Close())
	}
	return session, tools, nil
}

func schemaOf(tool *mcp.Tool) []byte {
	schema, _ := json.Marshal(tool.InputSchema) // it came as JSON
	return schema
}

// resultText gives text as it is, and any other content as JSON.
func resultText(result *mcp.CallToolResult) string {
	var parts []string
	addJSON := func(v any) {
		data, _ := json.Marshal(v) // it came as JSON
		parts = append(parts, string(data))
	}
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			parts = append(parts, text.Text)
		} else {
			addJSON(content)
		}
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		addJSON(result.StructuredContent)
	}
	return strings.Join(parts, "\n")
}
