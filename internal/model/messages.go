package model

import (
	"context"
	"encoding/json"
	"math"
	"strings"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
	"github.com/anthropics/anthropic-sdk-go/packages/param"
	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// messagesAPI is Anthropic's own API. Its version of chat completions does not cache
// prompts, which makes a conversation several times dearer.
type messagesAPI struct {
	service   anthropic.MessageService
	model     string
	maxTokens int64
}

func newMessagesAPI(e endpoint) messagesAPI {
	service := anthropic.NewMessageService(
		option.WithBaseURL(strings.TrimSuffix(strings.TrimRight(e.url, "/"), "/v1")), // the library adds the version
		option.WithAPIKey(e.key),
		option.WithMaxRetries(0),
		// The Client has its own timeout. Unless it is given one, the library refuses to ask
		// for a long reply that is not streamed.
		option.WithRequestTimeout(math.MaxInt64),
	)
	return messagesAPI{service: service, model: e.model, maxTokens: e.maxTokens}
}

func (a messagesAPI) complete(ctx context.Context, r Request) (*Reply, *Error) {
	return exchange(func(keep option.Middleware) error {
		_, err := a.service.New(ctx, a.params(r), option.WithMiddleware(keep))
		return err
	}, readMessage)
}

func (a messagesAPI) params(r Request) anthropic.MessageNewParams {
	p := anthropic.MessageNewParams{Model: a.model, MaxTokens: a.maxTokens}
	if r.System != "" {
		p.System = []anthropic.TextBlockParam{{Text: r.System}}
	}
	p.Messages = append(p.Messages, anthropic.NewUserMessage(anthropic.NewTextBlock(r.Prompt)))
	for _, turn := range r.Turns {
		p.Messages = append(p.Messages, assistantMessage(turn.Reply), resultsMessage(turn))
	}
	for _, tool := range r.Tools {
		p.Tools = append(p.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description), InputSchema: param.Override[anthropic.ToolInputSchemaParam](tool.Schema),
		}})
	}
	// Writing the cache costs extra, so it pays only where tools make a further request likely.
	if len(r.Tools) > 0 {
		p.CacheControl = anthropic.NewCacheControlEphemeralParam()
	}
	return p
}

func assistantMessage(reply *Reply) anthropic.MessageParam {
	var blocks []anthropic.ContentBlockParamUnion
	for _, block := range reply.raw.Array() {
		// The API refuses an empty block of text, even one that the model wrote.
		if block.Get("type").Str != "text" || strings.TrimSpace(block.Get("text").Str) != "" {
			blocks = append(blocks, param.Override[anthropic.ContentBlockParamUnion](json.RawMessage(block.Raw)))
		}
	}
	return anthropic.NewAssistantMessage(blocks...)
}

func resultsMessage(t Turn) anthropic.MessageParam {
	var blocks []anthropic.ContentBlockParamUnion
	for i, result := range t.Results {
		switch {
		case i >= len(t.Reply.Calls):
			blocks = append(blocks, anthropic.NewTextBlock(result))
		case strings.TrimSpace(result) == "": // it would be an empty block of text
			blocks = append(blocks, anthropic.ContentBlockParamUnion{OfToolResult: &anthropic.ToolResultBlockParam{ToolUseID: t.Reply.Calls[i].ID}})
		default:
			blocks = append(blocks, anthropic.NewToolResultBlock(t.Reply.Calls[i].ID, result, false))
		}
	}
	return anthropic.NewUserMessage(blocks...)
}

func readMessage(body []byte) (*Reply, *Error) {
	doc := gjson.ParseBytes(body)
	if !gjson.ValidBytes(body) || !doc.Get("content").Exists() {
		return nil, malformed("in the form of the Messages API", body)
	}
	content, reason := doc.Get("content"), doc.Get("stop_reason").Str
	// This reason means that a safety filter stepped in. A model that declines in its own
	// words ends its turn as usual.
	if reason == "refusal" {
		return nil, aborted(reason)
	}
	reply := &Reply{
		Text:  textOf(content),
		Model: doc.Get("model").Str,
		Cut:   reason == "max_tokens" || reason == "model_context_window_exceeded",
		Bill:  messageBill(doc.Get("usage")),
		raw:   content,
	}
	for _, call := range content.Get(`#(type=="tool_use")#`).Array() {
		reply.Calls = append(reply.Calls, Call{ID: call.Get("id").Str, Name: call.Get("name").Str, Arguments: call.Get("input").Raw})
	}
	return reply, nil
}

// messageBill reads a message's usage, whose input_tokens leave out the cache.
func messageBill(usage gjson.Result) spend.Bill {
	count := func(name string) int64 { return max(usage.Get(name).Int(), 0) }
	tokens := record.Usage{
		Input: count("input_tokens"), Output: count("output_tokens"),
		CacheRead: count("cache_read_input_tokens"), CacheWrite: count("cache_creation_input_tokens"),
	}
	if tokens == (record.Usage{}) {
		return spend.Bill{Requests: 1}
	}
	return spend.Bill{Requests: 1, Usage: &tokens}
}
