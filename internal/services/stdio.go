package services

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/taskcmd"
	"github.com/bench/bench/suites"
)

func (s *Services) stdioTransport(box *sandbox.Box, server suites.MCPServer) (mcp.Transport, process, error) {
	c := taskcmd.Command(box, s.task, slices.Concat(s.env, s.Env))
	granted := c.Env
	for name, value := range server.Env {
		value, err := expand(value, granted)
		if err != nil {
			return nil, process{}, err
		}
		c.Env = append(c.Env, name+"="+value)
	}
	c.Args = commandLine(server.Command, server.Args, c.Env)

	// This process keeps the server's ends of the pipes open too. If the server dies, the
	// error is then its exit code, and not a bare end of file.
	stdin, requests, err := s.pipe()
	if err != nil {
		return nil, process{}, err
	}
	replies, stdout, err := s.pipe()
	if err != nil {
		return nil, process{}, err
	}
	c.Stdin, c.Stdout = stdin, stdout
	p := s.spawn(box, c)
	return &mcp.IOTransport{Reader: messagesOnly(replies, p), Writer: requests}, p, nil
}

func (s *Services) pipe() (r, w *os.File, err error) {
	if r, w, err = os.Pipe(); err == nil {
		s.onClose(func() error {
			_, _ = r.Close(), w.Close() // the session may have closed one
			return nil
		})
	}
	return r, w, err
}

// messagesOnly passes on a server's JSON-RPC messages, and logs its other lines.
// Servers and their launchers often print banners on stdout. Other clients ignore
// those, but the MCP library would end the session.
func messagesOnly(stdout io.Reader, p process) io.ReadCloser {
	r, w := io.Pipe()
	context.AfterFunc(p.alive, func() { w.CloseWithError(context.Cause(p.alive)) })
	go func() {
		lines := bufio.NewScanner(stdout)
		lines.Buffer(nil, mcp.DefaultMaxLineLength)
		for lines.Scan() {
			var to io.Writer = p.log
			if line := lines.Bytes(); bytes.Contains(line, []byte(`"jsonrpc"`)) && json.Valid(line) {
				to = w
			}
			if _, err := io.WriteString(to, lines.Text()+"\n"); err != nil {
				return
			}
		}
		w.CloseWithError(lines.Err())
	}()
	return r
}
