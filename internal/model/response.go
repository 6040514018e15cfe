package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/record"
)

// maxResponse bounds a reply; the longest that a model can write is under 1 MiB.
const maxResponse = 16 << 20

// A response is the raw reply of the server. Errors are read from it and not from the OpenAI
// library, which knows only OpenAI's shape of error, and only under a failing status.
type response struct {
	status     int
	retryAfter time.Duration
	body       []byte
}

// keep is a middleware that fills in r.
func (r *response) keep(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	res, err := next(req)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	if r.body, err = io.ReadAll(http.MaxBytesReader(nil, res.Body, maxResponse)); err != nil {
		return nil, err
	}
	r.status, res.Body = res.StatusCode, io.NopCloser(bytes.NewReader(r.body))
	if seconds, err := strconv.ParseFloat(res.Header.Get("Retry-After"), 64); err == nil && seconds > 0 {
		r.retryAfter = time.Duration(min(seconds, 1e7) * float64(time.Second))
	} else if at, err := http.ParseTime(res.Header.Get("Retry-After")); err == nil {
		r.retryAfter = max(time.Until(at), 0)
	}
	return res, nil
}

func (r *response) reply() (*Reply, *Error) {
	if failure := r.failure(); failure != nil {
		return nil, failure
	}
	var done openai.ChatCompletion
	if json.Unmarshal(r.body, &done) != nil || len(done.Choices) == 0 || !done.Choices[0].JSON.Message.Valid() {
		return nil, &Error{Cause: record.CauseNetwork, Message: fmt.Sprintf("the reply is not a chat completion: %.200q", r.body)}
	}
	choice := done.Choices[0]
	reply := &Reply{
		Text:    cmp.Or(choice.Message.Content, choice.Message.Refusal),
		Model:   done.Model,
		Cut:     choice.FinishReason == "length",
		Bill:    billOf(gjson.GetBytes(r.body, "usage")),
		message: json.RawMessage(choice.Message.RawJSON()),
	}
	for _, call := range choice.Message.ToolCalls {
		reply.Calls = append(reply.Calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	return reply, nil
}

// failure finds the error in r, if any. Google wraps it in a list. OpenRouter
// may send it under status 200, with the real status as its code.
func (r *response) failure() *Error {
	var report gjson.Result
	for _, path := range []string{"error", "0.error", "choices.0.error"} {
		report = gjson.GetBytes(r.body, path)
		if report.Type != gjson.Null {
			break
		}
	}
	status := r.status
	if status < 300 {
		if report.Type == gjson.Null {
			return nil
		}
		status = max(int(report.Get("code").Int()), 0)
	}
	words := cmp.Or(report.Get("message").Str, report.String(), string(r.body))
	return &Error{
		Cause:      ending.FromRetry(cmp.Or(report.Raw, words), status).Cause,
		Message:    fmt.Sprintf("HTTP %d: %.500s", cmp.Or(status, r.status), words),
		RetryAfter: r.retryAfter,
	}
}
