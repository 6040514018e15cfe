// Package model is the one client for language models, named provider/model.
//
// Each API that it speaks is a protocol. A library builds and sends the request, but the
// reply is read here from its raw JSON, because servers that call themselves compatible
// differ from the library's types in their content, errors and token counts.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// timeoutVar sets how long one request may take. A local model can need longer
// than a hosted one.
const timeoutVar = "BENCH_MODEL_TIMEOUT"

// maxTokensVar sets the most tokens in one reply, for the providers that need a limit.
const maxTokensVar = "BENCH_MODEL_MAX_TOKENS"

// A Client calls one model. It is safe for concurrent use.
type Client struct {
	name     string
	provider provider
	protocol protocol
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
	maxTokens, err := strconv.ParseInt(cmp.Or(os.Getenv(maxTokensVar), "32000"), 10, 64)
	if err != nil || maxTokens <= 0 {
		return nil, fmt.Errorf("%s must be a whole number above 0, such as 8000", maxTokensVar)
	}
	protocol := p.protocol(endpoint{url: base, key: key, model: model, maxTokens: maxTokens})
	return &Client{name: name, provider: p, protocol: protocol, timeout: timeout, pause: 500 * time.Millisecond}, nil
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

	// raw is what the model said, in its protocol's form, to be sent back as it came.
	// Providers put signed reasoning in it, and refuse a conversation that has lost it.
	raw gjson.Result
}

// A Call is the model's use of a tool.
type Call struct {
	ID, Name  string
	Arguments string // JSON, if the model got it right
}

// Complete asks for the next reply, and retries failures that may pass. It fails
// with ctx's error or an *Error.
func (c *Client) Complete(ctx context.Context, r Request) (*Reply, error) {
	return Retry(ctx, c.backoff, r.Retrying, func() (*Reply, error) {
		reply, failure := c.attempt(ctx, r)
		if failure != nil {
			c.explain(failure)
			return nil, fault.Environment("%w", failure)
		}
		return reply, nil
	})
}

func (c *Client) attempt(ctx context.Context, r Request) (*Reply, *Error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	reply, failure := c.protocol.complete(ctx, r)
	if failure != nil && failure.status == 0 && ctx.Err() != nil {
		return nil, &Error{Cause: record.CauseNetwork, Message: fmt.Sprintf("no reply within %s (%s)", c.timeout, timeoutVar)}
	}
	return reply, failure
}
