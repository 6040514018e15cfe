package model

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"github.com/bench/bench/record"
)

// responsesAPI is OpenAI's Responses API, the only one in which its current models both
// reason and call tools. The server is told to store nothing, so the model's reasoning comes
// back encrypted, and is sent again with each later request.
type responsesAPI struct {
	service responses.ResponseService
	model   string
	// noReasoning is set once the model has refused a request for encrypted reasoning, as
	// those that do not reason do.
	noReasoning atomic.Bool
}

func newResponsesAPI(e endpoint) *responsesAPI {
	return &responsesAPI{service: responses.NewResponseService(e.options()...), model: e.model}
}

func (a *responsesAPI) complete(ctx context.Context, r Request) (*Reply, *Error) {
	params := a.params(r)
	reply, failure := exchange(func(keep option.Middleware) error {
		_, err := a.service.New(ctx, params, option.WithMiddleware(keep))
		return err
	}, readResponse)
	if failure != nil && failure.param == "include" && params.Include != nil {
		a.noReasoning.Store(true)
		return a.complete(ctx, r)
	}
	return reply, failure
}

func (a *responsesAPI) params(r Request) responses.ResponseNewParams {
	p := responses.ResponseNewParams{Model: a.model, Store: param.NewOpt(false)}
	if !a.noReasoning.Load() {
		p.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	if r.System != "" {
		p.Instructions = param.NewOpt(r.System)
	}
	p.Input.OfInputItemList = responses.ResponseInputParam{userItem(r.Prompt)}
	for _, turn := range r.Turns {
		p.Input.OfInputItemList = append(p.Input.OfInputItemList, inputItems(turn)...)
	}
	for _, tool := range r.Tools {
		// A strict tool, which is the default, may have no optional arguments.
		f := responses.FunctionToolParam{Name: tool.Name, Description: param.NewOpt(tool.Description), Strict: param.NewOpt(false)}
		f.SetExtraFields(map[string]any{"parameters": tool.Schema})
		p.Tools = append(p.Tools, responses.ToolUnionParam{OfFunction: &f})
	}
	return p
}

func userItem(text string) responses.ResponseInputItemUnionParam {
	return responses.ResponseInputItemParamOfMessage(text, responses.EasyInputMessageRoleUser)
}

func inputItems(t Turn) (items []responses.ResponseInputItemUnionParam) {
	for _, item := range t.Reply.raw.Array() {
		items = append(items, param.Override[responses.ResponseInputItemUnionParam](json.RawMessage(item.Raw)))
	}
	for i, result := range t.Results {
		if i < len(t.Reply.Calls) {
			items = append(items, responses.ResponseInputItemParamOfFunctionCallOutput(t.Reply.Calls[i].ID, result))
		} else {
			items = append(items, userItem(result))
		}
	}
	return items
}

func readResponse(body []byte) (*Reply, *Error) {
	doc := gjson.ParseBytes(body)
	if !gjson.ValidBytes(body) || !doc.Get("output").Exists() {
		return nil, malformed("in the form of the Responses API", body)
	}
	status, reason := doc.Get("status").Str, doc.Get("incomplete_details.reason").Str
	reply := &Reply{Model: doc.Get("model").Str, Cut: reason == "max_output_tokens", Bill: billOf(doc.Get("usage")), raw: doc.Get("output")}
	if status != "" && status != "completed" && !reply.Cut {
		return nil, aborted(cmp.Or(reason, status))
	}
	for _, item := range reply.raw.Array() {
		switch item.Get("type").Str {
		case "message":
			if reply.Text != "" {
				reply.Text += "\n\n"
			}
			reply.Text += textOf(item.Get("content"))
		case "function_call":
			reply.Calls = append(reply.Calls, Call{ID: item.Get("call_id").Str, Name: item.Get("name").Str, Arguments: item.Get("arguments").String()})
		}
	}
	return reply, nil
}

// responsesOrChat is for a server that stands in for OpenAI, and may have only chat
// completions. A conversation starts with the Responses API if the server has it, and stays
// in the API that gave its first reply.
type responsesOrChat struct {
	responses *responsesAPI
	chat      chatAPI
}

func (a responsesOrChat) complete(ctx context.Context, r Request) (*Reply, *Error) {
	if len(r.Turns) > 0 {
		// A chat completion has one message, where a response has a list of items.
		if r.Turns[0].Reply.raw.IsObject() {
			return a.chat.complete(ctx, r)
		}
		return a.responses.complete(ctx, r)
	}
	reply, failure := a.responses.complete(ctx, r)
	switch {
	case failure == nil:
	case slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, failure.status):
		return a.chat.complete(ctx, r)
	case failure.Cause == record.CauseSetup:
		failure.Message += " (if the server has only chat completions, use compatible/" + a.chat.model + " and OPENAI_COMPATIBLE_BASE_URL)"
	}
	return reply, failure
}
