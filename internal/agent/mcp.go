package agent

// mcpSettings describes the session's MCP servers in a CLI's own terms.
func (l *launch) mcpSettings(describe func(url string) settings) settings {
	servers := settings{}
	for _, s := range l.MCP {
		servers[s.Name] = describe(s.URL)
	}
	return servers
}

// mcpFile lists MCP servers in Claude Code's format, which many programs read.
const mcpFile = ".config/mcp.json"

func (l *launch) writeMCPFile() error {
	servers := l.mcpSettings(func(url string) settings { return settings{"type": "http", "url": url} })
	return l.writeSettings(mcpFile, settings{"mcpServers": servers})
}
