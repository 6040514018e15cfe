// Package model is the one client for language models, named provider/model.
//
// Every provider is reached through OpenAI's chat completions, which they all
// serve. One client keeps the program small, and counts tokens in one way.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// timeoutVar sets how long one request may take. A local model can need longer
// than a hosted one.
const timeoutVar = "BENCH_MODEL_TIMEOUT"

// A Client calls one model. It is safe for concurrent use.
type Client struct {
	name, model string
	provider    provider
	chat        openai.ChatCompletionService
	// timeout bounds one attempt, and pause is the wait before the first retry.
	timeout, pause time.Duration
}

// New returns a client for the model provider/model, with the key and address
// from the environment. It calls nothing.
func New(name string) (*Client, error) {
	p, model, err := split(name)
	if err != nil {
		return nil, err
	}
	key := p.key()
	if key == "" && !p.keyless {
		return nil, fault.Environment("model %s needs a key: set %s", name, p.keys[0])
	}
	base, err := p.baseURL()
	if err != nil {
		return nil, err
	}
	timeout, err := time.ParseDuration(cmp.Or(os.Getenv(timeoutVar), "10m"))
	if err != nil || timeout <= 0 {
		return nil, fmt.Errorf("%s must be a duration such as 90s or 20m", timeoutVar)
	}
	// The library's retries are off: they would repeat a request whose quota is
	// spent, and not one whose reply is cut or carries its error under status 200.
	options := []option.RequestOption{option.WithBaseURL(base), option.WithMaxRetries(0)}
	if key != "" {
		options = append(options, option.WithAPIKey(key))
	}
	chat := openai.NewChatCompletionService(options...)
	return &Client{name: name, model: model, provider: p, chat: chat, timeout: timeout, pause: 500 * time.Millisecond}, nil
}

// A Request is a conversation so far.
type Request struct {
	System, Prompt string
	Tools          []Tool
	Turns          []Turn
	// Retrying, if set, is told of each failure before the request is sent again.
	Retrying func(*Error)
}

// A Tool is something that the model may call.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage // of its arguments
}

// A Turn is an earlier reply and what came of it.
type Turn struct {
	Reply *Reply
	// Results has one text for each of the reply's calls, or the user's next
	// words if it made none.
	Results []string
}

// A Reply is the model's answer to one request.
type Reply struct {
	Text  string
	Calls []Call
	Model string // the one that answered
	Cut   bool   // it ran out of output tokens
	spend.Bill

	// message is sent back as it came. Providers put signed reasoning in fields
	// of their own, and refuse a conversation that has lost it.
	message json.RawMessage
}

// A Call is the model's use of a tool.
type Call struct {
	ID, Name  string
	Arguments string // JSON, if the model got it right
}

// Complete asks for the next reply, and retries failures that may pass. It fails
// with ctx's error or an *Error.
func (c *Client) Complete(ctx context.Context, r Request) (*Reply, error) {
	params := c.params(r)
	return Retry(ctx, c.backoff, r.Retrying, func() (*Reply, error) {
		reply, failure := c.attempt(ctx, params)
		if failure != nil {
			c.explain(failure)
			return nil, fault.Environment("%w", failure)
		}
		return reply, nil
	})
}

func (c *Client) attempt(ctx context.Context, params openai.ChatCompletionNewParams) (*Reply, *Error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var got response
	_, err := c.chat.New(ctx, params, option.WithMiddleware(got.keep))
	switch {
	case got.status != 0:
		return got.reply()
	case ctx.Err() != nil:
		return nil, &Error{Cause: record.CauseNetwork, Message: fmt.Sprintf("no reply within %s (%s)", c.timeout, timeoutVar)}
	}
	return nil, &Error{Cause: record.CauseNetwork, Message: err.Error()}
}

func (c *Client) params(r Request) openai.ChatCompletionNewParams {
	p := openai.ChatCompletionNewParams{Model: c.model}
	if r.System != "" {
		p.Messages = append(p.Messages, openai.SystemMessage(r.System))
	}
	p.Messages = append(p.Messages, openai.UserMessage(r.Prompt))
	for _, turn := range r.Turns {
		p.Messages = append(p.Messages, turn.messages()...)
	}
	for _, tool := range r.Tools {
		f := openai.FunctionDefinitionParam{Name: tool.Name, Description: openai.String(tool.Description)}
		f.SetExtraFields(map[string]any{"parameters": tool.Schema})
		p.Tools = append(p.Tools, openai.ChatCompletionFunctionTool(f))
	}
	// Anthropic's models cache only when asked. Writing the cache costs extra, so it pays only
	// where tools make a further request likely.
	if len(r.Tools) > 0 && strings.HasPrefix(c.name, "openrouter/anthropic/") {
		p.SetExtraFields(map[string]any{"cache_control": json.RawMessage(`{"type":"ephemeral"}`)})
	}
	return p
}

func (t Turn) messages() []openai.ChatCompletionMessageParamUnion {
	said := param.Override[openai.ChatCompletionAssistantMessageParam](t.Reply.message)
	messages := []openai.ChatCompletionMessageParamUnion{{OfAssistant: &said}}
	for i, result := range t.Results {
		if i < len(t.Reply.Calls) {
			messages = append(messages, openai.ToolMessage(result, t.Reply.Calls[i].ID))
		} else {
			messages = append(messages, openai.UserMessage(result))
		}
	}
	return messages
}
