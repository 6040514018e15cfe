// Package ending works out why a run or a request to a model failed.
//
// The cause decides whether an experiment retries or stops, so the errors of every
// agent CLI and of our own model client go through this one classifier. It goes by
// the words before the HTTP status, since providers disagree on the status.
package ending

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/record"
)

// maxDetail bounds the agent's words in a Stop, in bytes.
const maxDetail = 500

// A sign lists the phrases, in lower case, by which providers and agents report one cause.
type sign struct {
	cause   record.Cause
	phrases []string
}

// strongSigns decide the cause whatever the HTTP status is: a provider may send a spent quota
// as 400, 403 or 429, and a bad key as 400. The first match wins.
func strongSigns() []sign {
	return []sign{
		// Google calls both its daily and its per-minute limit a quota, and adds the limit's
		// name.
		{record.CauseQuota, []string{"perday"}},
		{record.CauseRateLimit, []string{"per minute", "perminute", "per_minute", "per min ", "not your usage limit"}},
		{record.CauseSize, []string{"prompt is too long", "context window", "context length", "context_length_exceeded",
			"maximum number of tokens", "output token maximum", "prompt too long", "exceed context limit",
			"available context size", "context size has been exceeded", // llama.cpp
			"maximum prompt length",             // xAI
			"reduce the length of the messages", // Groq
			"input is too long",                 // Bedrock
			"exceeded model token limit",        // Moonshot
			"prompt exceeds max length",         // Z.ai
		}},
		{record.CauseQuota, []string{"usage limit", "weekly limit", "session limit", "daily limit", "monthly limit", "hit your limit",
			"spend limit", "spending limit", "credit balance", "insufficient credit", "insufficient balance", "more credits", "out of credit",
			"out of extra usage", "insufficient_quota", "quota reached", "quota exceeded", "exceeded your current quota", "daily quota",
			"quota will reset", "exhausted your capacity", "billing_error", "key limit exceeded"}},
		{record.CauseLogin, []string{"not logged in", "not signed in", "/login", "valid api key", "incorrect api key", "api key not valid",
			"api key is missing", "api_key_invalid", "set an auth method", "invalid auth method", "authentication failed", "authentication_failed", "authentication required",
			"failed to authenticate", "invalid_grant", "refresh token", "sign in again", "log in again", "manual authorization",
			"missing environment variable", "could not load credentials", "default credentials",
			"no longer supported for gemini code assist"}},
		// A moderation filter refuses one request with 403, which otherwise means a refused
		// key.
		{record.CauseSetup, []string{"was flagged"}},
	}
}

// weakSigns count only where no HTTP status is known.
func weakSigns() []sign {
	return []sign{
		{record.CauseLogin, []string{"unauthorized", "unauthenticated", "authentication", "api key", "api_key", "no credentials", "invalid credentials"}},
		{record.CauseRateLimit, []string{"rate limit", "rate_limit", "too many requests", "resource_exhausted"}},
		{record.CauseSetup, []string{"unknown option", "unknown argument", "unexpected argument", "flag provided but not defined",
			"model not found", "modelnotfound", "model_not_found", "unknown model", "invalid model", "selected model", "command not found",
			": not found", "trusted directory", "error loading config", "invalid configuration"}},
		{record.CauseNetwork, []string{"overloaded", "unavailable", "high demand", "at capacity", "server error", "server_error", "connect",
			"network", "fetch failed", "econn", "eai_again", "timed out", "error sending request", "socket",
			"workspace routing discovery failed",
			" enotfound", "'enotfound"}}, // and not FileNotFoundError
	}
}

var statusPattern = regexp.MustCompile(`(?:status|code|error|http)[": =]{1,4}([45]\d\d)\b`)

// FromError classifies an error by its words and its HTTP status, 0 if unknown.
func FromError(message string, status int) record.Stop {
	words := strings.ToLower(message)
	if m := statusPattern.FindStringSubmatch(words); m != nil && status == 0 {
		status, _ = strconv.Atoi(m[1])
	}
	cause := cmp.Or(causeOfWords(strongSigns(), words), CauseOfStatus(status), causeOfWords(weakSigns(), words), record.CauseCrash)
	stop := For(cause, message)
	if cause == record.CauseQuota || cause == record.CauseRateLimit || cause == record.CauseNetwork {
		stop.RetryAfter = waitIn(words)
	}
	return stop
}

// FromRetry is FromError for a request that is known to have been sent to a provider. An error
// that shows no other cause then counts as the network's, and not as a crash.
func FromRetry(message string, status int) record.Stop {
	stop := FromError(message, status)
	if stop.Cause == record.CauseCrash {
		stop.Cause = record.CauseNetwork
	}
	return stop
}

func causeOfWords(signs []sign, words string) record.Cause {
	for _, s := range signs {
		for _, phrase := range s.phrases {
			if strings.Contains(words, phrase) {
				return s.cause
			}
		}
	}
	return ""
}

// CauseOfStatus returns the cause that an HTTP status suggests, or "" if it is no error.
// The statuses are numbers so that reading a transcript does not link net/http.
func CauseOfStatus(status int) record.Cause {
	switch {
	case status == 401, status == 403:
		return record.CauseLogin
	case status == 402:
		return record.CauseQuota
	case status == 429:
		return record.CauseRateLimit
	case status == 413:
		return record.CauseSize
	case status == 408, status == 409, status >= 500:
		return record.CauseNetwork
	case status >= 400:
		return record.CauseSetup
	}
	return ""
}

// For returns the stop for a cause, with the status that the cause implies.
func For(cause record.Cause, detail string) record.Stop {
	detail = strings.TrimSpace(detail)
	if len(detail) > maxDetail {
		detail = clip.Start(detail, maxDetail) + "…"
	}
	stop := record.Stop{Status: record.InfraError, Cause: cause, Detail: detail}
	switch cause {
	case record.CauseTimeout, record.CauseTurns, record.CauseBudget, record.CauseSize:
		stop.Status = record.Limit
	default:
	}
	return stop
}

const waitUnit = `(\d{1,9}(?:\.\d{1,9})?) ?(ms|d|h|m|s)[a-z]*`

var (
	waitPattern     = regexp.MustCompile(`(?:reset|resets|retry|again) (?:in|after):? ((?:` + waitUnit + `(?:,? and |,? )?)+)`)
	waitUnitPattern = regexp.MustCompile(waitUnit)
)

// waitIn returns the seconds in words such as "resets in 47h5m13s" or "try
// again in 2 days 3 hours", or 0.
func waitIn(words string) float64 {
	wait := waitPattern.FindStringSubmatch(strings.ReplaceAll(words, "millisecond", "ms"))
	if wait == nil {
		return 0
	}
	units := map[string]float64{"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
	var seconds float64
	for _, part := range waitUnitPattern.FindAllStringSubmatch(wait[1], -1) {
		n, _ := strconv.ParseFloat(part[1], 64)
		seconds += n * units[part[2]]
	}
	return seconds
}

// DescribeHTTP returns a message for a failed request of which only the kind of error and the
// status are known.
func DescribeHTTP(kind string, status int) string {
	if status == 0 {
		return "the request to the model failed: " + kind
	}
	return "HTTP " + strconv.Itoa(status) + " from the model's API: " + kind
}
