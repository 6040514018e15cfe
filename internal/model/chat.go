package model

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/tidwall/gjson"

	"github.com/bench/bench/record"
)

// chatAPI is OpenAI's chat completions, which nearly every server offers.
type chatAPI struct {
	service openai.ChatCompletionService
	model   string
	// maxTokens limits a reply, unless it is 0. Without a limit, OpenRouter reserves the
	// price of the model's longest reply, and refuses a user whose balance is smaller.
	maxTokens int64
	// askToCache is for Anthropic's models, which cache a prompt only when asked.
	askToCache bool
}

func newChatAPI(e endpoint) chatAPI {
	return chatAPI{service: openai.NewChatCompletionService(e.options()...), model: e.model}
}

func (c chatAPI) complete(ctx context.Context, r Request) (*Reply, *Error) {
	reply, failure := exchange(func(keep option.Middleware) error {
		_, err := c.service.New(ctx, c.params(r), option.WithMiddleware(keep))
		return err
	}, readChat)
	// The limit counts against the model's context, and may be more than the model can write.
	// A request that was refused for either reason can succeed without it.
	if failure != nil && c.maxTokens > 0 && (failure.Cause == record.CauseSize || failure.Cause == record.CauseSetup) {
		unlimited := c
		unlimited.maxTokens = 0
		return unlimited.complete(ctx, r)
	}
	return reply, failure
}

func (c chatAPI) params(r Request) openai.ChatCompletionNewParams {
	p := openai.ChatCompletionNewParams{Model: c.model}
	if c.maxTokens > 0 {
		p.MaxTokens = openai.Int(c.maxTokens)
	}
	if r.System != "" {
		p.Messages = append(p.Messages, openai.SystemMessage(r.System))
	}
	p.Messages = append(p.Messages, openai.UserMessage(r.Prompt))
	for _, turn := range r.Turns {
		p.Messages = append(p.Messages, chatMessages(turn)...)
	}
	for _, tool := range r.Tools {
		f := openai.FunctionDefinitionParam{Name: tool.Name, Description: openai.String(tool.Description)}
		f.SetExtraFields(map[string]any{"parameters": tool.Schema})
		p.Tools = append(p.Tools, openai.ChatCompletionFunctionTool(f))
	}
	// Writing the cache costs extra, so it pays only where tools make a further request likely.
	if c.askToCache && len(r.Tools) > 0 {
		p.SetExtraFields(map[string]any{"cache_control": json.RawMessage(`{"type":"ephemeral"}`)})
	}
	return p
}

func chatMessages(t Turn) []openai.ChatCompletionMessageParamUnion {
	said := param.Override[openai.ChatCompletionAssistantMessageParam](json.RawMessage(t.Reply.raw.Raw))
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

func readChat(body []byte) (*Reply, *Error) {
	doc := gjson.ParseBytes(body)
	message, reason := doc.Get("choices.0.message"), doc.Get("choices.0.finish_reason").Str
	if isAbort(reason) {
		return nil, aborted(reason)
	}
	if !gjson.ValidBytes(body) || !message.IsObject() {
		return nil, malformed("a chat completion", body)
	}
	reply := &Reply{
		Text:  cmp.Or(textOf(message.Get("content")), message.Get("refusal").Str),
		Model: doc.Get("model").Str,
		Cut:   reason == "length" || reason == "model_length" || reason == "model_context_window_exceeded",
		Bill:  billOf(doc.Get("usage")),
		raw:   message,
	}
	for _, call := range message.Get("tool_calls").Array() {
		// The arguments should be JSON in a string, but some servers send the object itself.
		arguments := call.Get("function.arguments").String()
		reply.Calls = append(reply.Calls, Call{ID: call.Get("id").String(), Name: call.Get("function.name").Str, Arguments: arguments})
	}
	return reply, nil
}

// isAbort reports whether a finish_reason says that the provider, and not the model, ended
// the reply. An unknown reason is a normal end, since servers have many names for that.
func isAbort(reason string) bool {
	// Google adds a detail, as in "function_call_filter: MALFORMED_FUNCTION_CALL".
	kind, _, _ := strings.Cut(strings.ToLower(reason), ":")
	switch kind {
	case "error", "network_error", "abort", "insufficient_system_resource",
		"content_filter", "sensitive", "function_call_filter", "malformed_function_call":
		return true
	}
	return false
}
