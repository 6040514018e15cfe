package model_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/model"
	"github.com/bench/bench/internal/scripted"
	"github.com/bench/bench/record"
)

func connect(t *testing.T, name string, script scripted.Script) (*model.Client, *scripted.Server) {
	t.Helper()
	server := scripted.Start(t, script)
	t.Setenv("OPENAI_COMPATIBLE_API_KEY", "")
	for _, variable := range server.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	client, err := model.New(name)
	if err != nil {
		t.Fatal(err)
	}
	client.Hurry()
	return client, server
}

var shell = []model.Tool{{Name: "bash", Schema: json.RawMessage(`{"type":"object"}`)}}

func TestProviders(t *testing.T) {
	for name, want := range map[string]struct{ path, key, cache string }{
		"openrouter/anthropic/m": {"/api/v1/chat/completions", scripted.Key, "ephemeral"},
		"openrouter/openai/m":    {"/api/v1/chat/completions", scripted.Key, ""},
		"anthropic/m":            {"/v1/messages", scripted.Key, "ephemeral"},
		"openai/m":               {"/v1/responses", scripted.Key, ""},
		"google/m":               {"/v1beta/openai/chat/completions", scripted.Key, ""},
		"azure/m":                {"/openai/v1/chat/completions", scripted.Key, ""},
		"compatible/m":           {"/v1/chat/completions", "", ""}, // and not OpenAI's key
	} {
		client, server := connect(t, name, scripted.Steps(scripted.Do(scripted.Shell("ls"))))
		reply, err := client.Complete(t.Context(), model.Request{System: "be brief", Prompt: "hi", Tools: shell})
		if err != nil {
			t.Fatal(name, err)
		}
		r := server.Exchanges()[0].Request
		_, bare, _ := strings.Cut(name, "/")
		if r.Path != want.path || r.Key != want.key || r.Model != bare || gjson.Get(r.Body, "cache_control.type").Str != want.cache {
			t.Errorf("%s: sent %+v", name, r)
		}
		if gjson.Get(r.Body, "[tools.0.function.parameters.type,tools.0.parameters.type,tools.0.input_schema.type]").Raw != `["object"]` || !r.Contains("be brief") {
			t.Errorf("%s: the request lacks its schema or system text: %s", name, r.Body)
		}
		if *reply.Usage != server.Billed() || len(reply.Calls) != 1 || reply.CostUSD != nil {
			t.Errorf("%s: got %+v, billed %+v", name, reply, server.Billed())
		}
	}
}

func TestBaseURL(t *testing.T) {
	for _, c := range []struct{ name, variable, value, want string }{
		{"openai/m", "OPENAI_BASE_URL", "", "https://api.openai.com/v1"},
		{"openai/m", "OPENAI_BASE_URL", "http://gateway.test/x/", "http://gateway.test/x/"},
		{"anthropic/m", "ANTHROPIC_BASE_URL", "http://gateway.test/x", "http://gateway.test/x/v1"},
		{"anthropic/m", "ANTHROPIC_BASE_URL", "http://gateway.test/v1", "http://gateway.test/v1"},
		{"azure/m", "AZURE_RESOURCE_NAME", "acme", "https://acme.openai.azure.com/openai/v1"},
		{"compatible/m", "OPENAI_COMPATIBLE_BASE_URL", "localhost:11434", "is not an http"},
		{"compatible/m", "OPENAI_COMPATIBLE_BASE_URL", "", "set OPENAI_COMPATIBLE_BASE_URL"},
		{"gpt", "OPENAI_BASE_URL", "", "provider/model"},
	} {
		t.Setenv("AZURE_OPENAI_ENDPOINT", "")
		t.Setenv(c.variable, c.value)
		if got, err := model.BaseURL(c.name); got != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		fault    scripted.Fault
		times    int
		requests int
		cause    record.Cause
	}{
		"passing 429":      {scripted.Fault{Status: 429, RetryAfter: 0.01}, 2, 3, ""},
		"cut reply":        {scripted.Fault{Malformed: true}, 1, 2, ""},
		"no reply":         {scripted.Fault{Hang: true}, 1, 2, ""},
		"lasting 500":      {scripted.Fault{Status: 500}, 9, 4, record.CauseNetwork},
		"a long wait":      {scripted.Fault{Status: 429, RetryAfter: 3600}, 9, 1, record.CauseRateLimit},
		"spent quota":      {scripted.Fault{Status: 429, Message: "insufficient_quota"}, 9, 1, record.CauseQuota},
		"key quoted again": {scripted.Fault{Status: 401, Message: "bad key " + scripted.Key}, 9, 1, record.CauseLogin},
	} {
		sent, told := 0, 0
		client, server := connect(t, "openai/m", func(scripted.Request) scripted.Reply {
			if sent++; sent <= c.times {
				return scripted.Reply{Fault: &c.fault}
			}
			return scripted.Reply{Text: "ok"}
		})
		_, err := client.Complete(t.Context(), model.Request{Prompt: "hi", Retrying: func(*model.Error) { told++ }})
		if got := len(server.Exchanges()); got != c.requests || told != got-1 {
			t.Errorf("%s: %d requests and %d notices, want %d requests", name, got, told, c.requests)
		}
		failure, failed := errors.AsType[*model.Error](err)
		if failed != (c.cause != "") || failed && (failure.Cause != c.cause || failure.RetryAfter.Seconds() != c.fault.RetryAfter ||
			fault.ExitCode(err) != fault.ExitEnvironment || strings.Contains(err.Error(), scripted.Key)) {
			t.Errorf("%s: got %#v", name, failure)
		}
	}
}

func TestContextEndsARequest(t *testing.T) {
	client, _ := connect(t, "openai/m", func(scripted.Request) scripted.Reply { return scripted.Reply{Fault: &scripted.Fault{Hang: true}} })
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := client.Complete(ctx, model.Request{Prompt: "hi"}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestSignedReasoningGoesBack(t *testing.T) {
	client, server := connect(t, "google/m", scripted.Steps())
	reply, _ := model.ReadReply(200, `{"choices":[{"message":{"role":"assistant","tool_calls":[
		{"id":"a","type":"function","function":{"name":"bash","arguments":"{}"},"extra_content":{"signature":"sealed"}}]}}]}`)
	if _, err := client.Complete(t.Context(), model.Request{Prompt: "hi", Turns: []model.Turn{{Reply: reply, Results: []string{"out"}}}}); err != nil {
		t.Fatal(err)
	}
	body := server.Exchanges()[0].Request.Body
	if got := gjson.Get(body, "[messages.1.tool_calls.0.extra_content.signature,messages.2.tool_call_id,messages.2.content]").Raw; got != `["sealed","a","out"]` {
		t.Errorf("sent %s", body)
	}
}

type score struct{ Score int }

func positive(s score) error {
	if s.Score <= 0 {
		return errors.New("score must be positive")
	}
	return nil
}

func FuzzFindJSON(f *testing.F) {
	for _, seed := range []string{"", "dbg {a} [", `{"score": 1} or rather`, `["{"]`, strings.Repeat("[", 20000)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, prose string) {
		// The line end breaks a string that the prose left open, and the dot a list.
		if got, err := model.FindJSON(prose+"\n.\n"+`{"score": 2}`, positive); err != nil || got.Score != 2 {
			t.Errorf("got %v, %v", got, err)
		}
	})
}
