package model

import (
	"context"
	"strings"

	"github.com/openai/openai-go/v3/option"
	"github.com/tidwall/gjson"

	"github.com/bench/bench/record"
)

// A protocol is one API for asking a model. The Client retries its failures.
type protocol interface {
	complete(context.Context, Request) (*Reply, *Error)
}

// An endpoint is a model and the server that has it.
type endpoint struct {
	url, key, model string
	maxTokens       int64 // in one reply, where the provider needs a limit
}

// options leads OpenAI's library to the endpoint. The library's retries are off: they would
// repeat a request whose quota is spent, and not one whose reply is cut or carries its error
// under status 200.
func (e endpoint) options() []option.RequestOption {
	options := []option.RequestOption{option.WithBaseURL(e.url), option.WithMaxRetries(0)}
	if e.key != "" {
		options = append(options, option.WithAPIKey(e.key))
	}
	return options
}

// exchange makes one request through send, which must give keep to its library as a
// middleware, and reads the raw reply with read.
func exchange(send func(keep option.Middleware) error, read func(body []byte) (*Reply, *Error)) (*Reply, *Error) {
	var got response
	if err := send(got.keep); err != nil && got.status == 0 {
		return nil, &Error{Cause: record.CauseNetwork, Message: err.Error()}
	}
	return got.reply(read)
}

// textOf returns what a message's content says to the user. The content is a string, or a
// list of typed parts, of which those that hold reasoning are left out.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var text strings.Builder
	for _, part := range content.Array() {
		switch part.Get("type").Str {
		case "text", "output_text":
			text.WriteString(part.Get("text").Str)
		case "refusal":
			text.WriteString(part.Get("refusal").Str)
		}
	}
	return text.String()
}
