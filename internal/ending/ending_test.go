package ending

import (
	"testing"

	"github.com/bench/bench/record"
)

func TestCauses(t *testing.T) {
	for _, c := range []struct {
		status  int
		message string
		want    record.Cause
	}{
		// The key is good and has no credit left, so logging in again would not help.
		{403, "Key limit exceeded", record.CauseQuota},
		// OpenAI says this of a spent balance, which no retry mends.
		{429, "You exceeded your current quota", record.CauseQuota},
		// Google says the same of a limit that passes in a minute.
		{429, "You exceeded your current quota: RequestsPerMinutePerModel", record.CauseRateLimit},
		{429, "You exceeded your current quota: RequestsPerMinutePerModel, RequestsPerDayPerModel", record.CauseQuota},
		// The key is good, and the same request would be refused again.
		{403, "Your input was flagged by moderation", record.CauseSetup},
		// A conflict is a lock on the provider's side, which its own SDKs retry.
		{409, "Request conflict", record.CauseNetwork},
		{400, "Please pass a valid API key", record.CauseLogin},
		{400, "request (69716 tokens) exceeds the available context size (65536 tokens), try increasing it", record.CauseSize},
		{500, "Context size has been exceeded.", record.CauseSize},
		{400, "This model's maximum prompt length is 131072 but the request contains 140000 tokens.", record.CauseSize},
		{400, "Please reduce the length of the messages or completion.", record.CauseSize},
		{400, "Input is too long for requested model.", record.CauseSize},
		{400, "Your request exceeded model token limit: 262144", record.CauseSize},
		{400, "Prompt exceeds max length", record.CauseSize},
		{400, "input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000", record.CauseSize},
		{403, "Forbidden", record.CauseLogin},
		{0, "unexpected status 503", record.CauseNetwork},
		{0, "panic: nil map", record.CauseCrash},
	} {
		if got := FromError(c.message, c.status).Cause; got != c.want {
			t.Errorf("%d %q: got %s, want %s", c.status, c.message, got, c.want)
		}
	}
}
