package services

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bench/bench/suites"
)

func (s *Services) address(server suites.MCPServer) (*url.URL, error) {
	text, err := expand(strings.NewReplacer(":${PORT}", "", ":$PORT", "").Replace(server.URL), s.env)
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%q is not an http:// or https:// address", server.URL)
	}
	return address, nil
}

func (s *Services) httpTransport(server suites.MCPServer) (mcp.Transport, error) {
	address, err := s.address(server)
	if err != nil {
		return nil, err
	}
	base := &http.Transport{Proxy: http.ProxyFromEnvironment}
	if dial, ok := s.dialers[serviceOf(server, address)]; ok {
		base = &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) }}
		// A server that is reached over loopback may refuse any other name.
		address.Host = strings.TrimSuffix("localhost:"+address.Port(), ":")
	}
	s.onClose(func() error { base.CloseIdleConnections(); return nil })
	headers := map[string]string{}
	for name, value := range server.Headers {
		if headers[name], err = expand(value, s.env); err != nil {
			return nil, err
		}
	}
	client := &http.Client{Transport: withHeaders{base, address.Host, headers}}
	if strings.HasSuffix(address.Path, "/sse") {
		return &mcp.SSEClientTransport{Endpoint: address.String(), HTTPClient: client}, nil
	}
	return &mcp.StreamableClientTransport{Endpoint: address.String(), HTTPClient: client, DisableStandaloneSSE: true}, nil
}

// withHeaders adds headers to the requests for one host, and for no other that
// a server may point to.
type withHeaders struct {
	base    http.RoundTripper
	host    string
	headers map[string]string
}

func (t withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host == t.host {
		request = request.Clone(request.Context())
		for name, value := range t.headers {
			request.Header.Set(name, value)
		}
	}
	return t.base.RoundTrip(request)
}
