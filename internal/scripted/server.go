package scripted

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Key is the dummy key that Env gives to every client.
const Key = "dummy-key-for-the-scripted-model"

// A Server plays a script.
type Server struct {
	URL string

	script    Script
	done      chan struct{}
	mu        sync.Mutex
	exchanges []Exchange
}

// An Exchange is one request and what came of it.
type Exchange struct {
	Request Request
	Reply   Reply
	Usage   Usage // zero after a fault
}

// A protocol is one provider's way to ask and answer.
type protocol struct {
	name  string
	route string // part of its paths
	read  func(body gjson.Result, r *Request)
	// whole is the answer as one document, and events as a stream.
	whole  func(answer) object
	events func(answer) []object
}

var protocols = []protocol{
	{"anthropic", "/messages", readAnthropic, anthropicMessage, anthropicEvents},
	{"responses", "/responses", readResponses, responsesWhole, responsesEvents},
	{"chat", "/chat/completions", readChat, chatCompletion, chatChunks},
	{"gemini", "enerateContent", readGemini, geminiResponse, func(a answer) []object { return []object{geminiResponse(a)} }},
}

// Start serves the script until the test ends.
func Start(t testing.TB, script Script) *Server {
	s := &Server{script: script, done: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = server.URL
	t.Cleanup(func() {
		close(s.done)
		server.Close()
	})
	return s
}

// Env returns the variables that lead Claude Code, Gemini CLI and every
// provider of package model to the server.
func (s *Server) Env() []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + s.URL, "ANTHROPIC_API_KEY=" + Key,
		"OPENAI_BASE_URL=" + s.URL + "/v1", "OPENAI_API_KEY=" + Key,
		"GOOGLE_GEMINI_BASE_URL=" + s.URL, "GEMINI_API_KEY=" + Key,
		"OPENROUTER_BASE_URL=" + s.URL, "OPENROUTER_API_KEY=" + Key,
		"AZURE_OPENAI_ENDPOINT=" + s.URL, "AZURE_OPENAI_API_KEY=" + Key,
		"OPENAI_COMPATIBLE_BASE_URL=" + s.URL,
	}
}

// Exchanges returns the requests so far, in order.
func (s *Server) Exchanges() []Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.exchanges)
}

// Billed returns the tokens billed so far.
func (s *Server) Billed() Usage {
	var total Usage
	for _, e := range s.Exchanges() {
		total.Add(e.Usage)
	}
	return total
}

func (s *Server) serve(w http.ResponseWriter, req *http.Request) {
	body, err := io.ReadAll(req.Body)
	i := slices.IndexFunc(protocols, func(p protocol) bool { return strings.HasSuffix(req.URL.Path, p.route) })
	if err != nil || i < 0 || req.Method != http.MethodPost {
		http.NotFound(w, req)
		return
	}
	p := protocols[i]
	r := p.request(req, string(body))
	a, fault := s.play(r)
	w.Header().Set("Content-Type", "application/json")
	switch {
	case fault != nil:
		s.fail(w, req, fault)
	case r.stream:
		p.writeStream(w, a)
	default:
		_, _ = io.WriteString(w, encode(p.whole(a)))
	}
}

func (p protocol) request(req *http.Request, body string) Request {
	doc := gjson.Parse(body)
	bearer := strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer ")
	r := Request{
		Protocol: p.name, Path: req.URL.Path, Body: body, Model: doc.Get("model").Str, stream: doc.Get("stream").Bool(),
		Key: cmp.Or(req.Header.Get("X-Api-Key"), req.Header.Get("X-Goog-Api-Key"), bearer),
	}
	p.read(doc, &r)
	r.Side = len(r.Tools) == 0
	return r
}

func (s *Server) play(r Request) (answer, *Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := Exchange{Request: r, Reply: s.script(r)}
	if e.Reply.Fault == nil && asksForRoute(r) {
		e.Reply = Reply{Text: simpleRoute}
	}
	a := answerTo(r, e.Reply, len(s.exchanges)+1)
	if e.Reply.Fault == nil {
		e.Usage = a.usage
	}
	s.exchanges = append(s.exchanges, e)
	return a, e.Reply.Fault
}

func (p protocol) writeStream(w http.ResponseWriter, a answer) {
	w.Header().Set("Content-Type", "text/event-stream")
	var b strings.Builder
	for _, event := range p.events(a) {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(&b, "event: %s\n", name)
		}
		fmt.Fprintf(&b, "data: %s\n\n", encode(event))
	}
	if p.name == "chat" {
		b.WriteString("data: [DONE]\n\n")
	}
	_, _ = io.WriteString(w, b.String())
}

func (s *Server) fail(w http.ResponseWriter, req *http.Request, f *Fault) {
	switch {
	case f.Hang:
		select {
		case <-req.Context().Done():
		case <-s.done:
		}
	case f.Malformed:
		_, _ = io.WriteString(w, `{"id":"1","choices":[{"mess`)
	case f.Aborted:
		_, _ = io.WriteString(w, `{"choices":[{"message":{"role":"assistant","content":"There"},"finish_reason":"content_filter"}]}`)
	default:
		if f.RetryAfter > 0 {
			w.Header().Set("Retry-After", strconv.FormatFloat(f.RetryAfter, 'f', -1, 64))
		}
		w.WriteHeader(f.Status)
		// One body has the fields that each provider's clients look for.
		kind := map[int]string{400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}[f.Status]
		report := object{"type": cmp.Or(kind, "api_error"), "message": cmp.Or(f.Message, http.StatusText(f.Status))}
		if strings.Contains(req.URL.Path, "/models/") {
			report["code"] = f.Status
		}
		_, _ = io.WriteString(w, encode(object{"type": "error", "error": report}))
	}
}

// textOf returns the text of a string, or of a list of parts that have text.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	return strings.Join(stringsOf(content.Get("#.text")), "\n")
}

func stringsOf(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}

// addMessage adds what one of the conversation's parties said.
func (r *Request) addMessage(role, text string) {
	switch role {
	case "system", "developer":
		r.System += text + "\n"
	case "user":
		r.Prompt += text + "\n"
	case "tool":
		r.Results = append(r.Results, text)
	case "assistant", "model":
		r.Round++
	}
}
