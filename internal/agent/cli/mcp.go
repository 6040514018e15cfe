package cli

// MCPSettings returns the session's MCP servers by name, each as describe writes it for the
// CLI.
func (l *Launch) MCPSettings(describe func(url string) Settings) Settings {
	servers := Settings{}
	for _, s := range l.MCP {
		servers[s.Name] = describe(s.URL)
	}
	return servers
}

// MCPFile lists MCP servers in Claude Code's format, which many programs read.
const MCPFile = ".config/mcp.json"

// WriteMCPFile writes MCPFile in the run's HOME.
func (l *Launch) WriteMCPFile() error {
	servers := l.MCPSettings(func(url string) Settings { return Settings{"type": "http", "url": url} })
	return l.WriteSettings(MCPFile, Settings{"mcpServers": servers})
}
