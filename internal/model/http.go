package model

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/openai/openai-go/v3/option"
	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/record"
)

// maxResponse bounds a reply; the longest that a model can write is under 1 MiB.
const maxResponse = 16 << 20

// A response is the raw reply of the server. Errors are read from it and not from the
// library, which knows only its own provider's shape of error, and only under a failing status.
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
		r.retryAfter = waitOf(seconds)
	} else if at, err := http.ParseTime(res.Header.Get("Retry-After")); err == nil {
		r.retryAfter = max(time.Until(at), 0)
	}
	return res, nil
}

// reply returns the failure that r reports, or else what read finds in its body.
func (r *response) reply(read func(body []byte) (*Reply, *Error)) (*Reply, *Error) {
	if failure := r.failure(); failure != nil {
		return nil, failure
	}
	return read(r.body)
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
	stop := ending.FromRetry(cmp.Or(report.Raw, words), status)
	wait := r.retryAfter
	// Google's body asks for a wait of under a minute even when the day's quota is spent.
	if stop.Cause != record.CauseQuota {
		wait = cmp.Or(wait, retryDelay(report), waitOf(stop.RetryAfter))
	}
	return &Error{
		Cause:      stop.Cause,
		Message:    fmt.Sprintf("HTTP %d: %.500s", cmp.Or(status, r.status), words),
		RetryAfter: wait,
		status:     r.status,
		param:      report.Get("param").Str,
	}
}

// retryDelay returns the wait that Google puts among an error's details, in place of a
// Retry-After header, or 0.
func retryDelay(report gjson.Result) time.Duration {
	delay, _ := time.ParseDuration(report.Get("details.#.retryDelay|0").Str)
	return waitOf(delay.Seconds())
}

// waitOf converts seconds that a server asked for, which may be negative or overflow.
func waitOf(seconds float64) time.Duration {
	return time.Duration(min(max(seconds, 0), 1e7) * float64(time.Second))
}
