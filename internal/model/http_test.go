package model_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/bench/bench/internal/model"
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

func TestBill(t *testing.T) {
	for usage, want := range map[string]spend.Bill{
		`null`: {},
		`{"prompt_tokens":0,"completion_tokens":0}`: {},
		`{"prompt_tokens":100,"completion_tokens":5,"cost":0.25,"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}}`: {
			Usage: &record.Usage{Input: 10, CacheRead: 60, CacheWrite: 30, Output: 5}, CostUSD: new(0.25),
		},
		`{"prompt_tokens":100,"completion_tokens":5,"total_tokens":125}`:                   {Usage: &record.Usage{Input: 100, Output: 25}},
		`{"prompt_tokens":100,"prompt_cache_hit_tokens":60,"prompt_cache_miss_tokens":40}`: {Usage: &record.Usage{Input: 40, CacheRead: 60}},
		`{"prompt_tokens":100,"cached_tokens":60}`:                                         {Usage: &record.Usage{Input: 40, CacheRead: 60}},
		`{"prompt_tokens":100,"num_cached_tokens":60}`:                                     {Usage: &record.Usage{Input: 40, CacheRead: 60}},
		`{"prompt_tokens":100,"cached_tokens":0,"prompt_cache_hit_tokens":60,"prompt_tokens_details":{"cached_tokens":60}}`: {
			Usage: &record.Usage{Input: 40, CacheRead: 60},
		},
		`{"prompt_tokens":100,"cache_read_input_tokens":60,"cache_creation_input_tokens":30}`: {
			Usage: &record.Usage{Input: 10, CacheRead: 60, CacheWrite: 30},
		},
		`{"prompt_tokens":100,"prompt_tokens_details":{"cache_creation_input_tokens":30}}`: {Usage: &record.Usage{Input: 70, CacheWrite: 30}},
		`{"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":5}}`:        {CostUSD: new(5.25)},
		`{"cost":0.25,"is_byok":false,"cost_details":{"upstream_inference_cost":5}}`:       {CostUSD: new(0.25)},
	} {
		want.Requests = 1
		reply, err := model.ReadReply(200, `{"choices":[{"message":{"content":"x"}}],"usage":`+usage+`}`)
		if err != nil || !reflect.DeepEqual(reply.Bill, want) {
			t.Errorf("%s: got %+v, %v", usage, reply, err)
		}
	}
}

func TestSumWithAnUnknownPartIsUnknown(t *testing.T) {
	var sum spend.Bill
	sum.Add(spend.Bill{Requests: 1, Usage: &record.Usage{Input: 1}})
	sum.Add(spend.Bill{Requests: 1, Usage: &record.Usage{Input: 2}, CostUSD: new(1.0)})
	if want := (spend.Bill{Requests: 2, Usage: &record.Usage{Input: 3}}); !reflect.DeepEqual(sum, want) {
		t.Errorf("got %+v", sum)
	}
}

var failures = []struct {
	status int
	body   string
	cause  record.Cause
}{
	{400, `[{"error":{"code":400,"message":"API key not valid."}}]`, record.CauseLogin},
	{403, `Forbidden`, record.CauseLogin},
	{400, `{"error":{"message":"Your credit balance is too low"}}`, record.CauseQuota},
	{402, `{"error":{"message":"Pay up"}}`, record.CauseQuota},
	{429, `{"error":{"message":"No.","code":"insufficient_quota"}}`, record.CauseQuota},
	{429, `[{"error":{"message":"No.","details":[{"quotaId":"RequestsPerDayPerModel"}]}}]`, record.CauseQuota},
	{429, `[{"error":{"message":"No.","details":[{"quotaId":"RequestsPerMinutePerModel"}]}}]`, record.CauseRateLimit},
	{200, `{"error":{"code":429,"message":"Upstream is busy"}}`, record.CauseRateLimit},
	{200, `{"choices":[{"message":{},"error":{"code":502,"message":"Upstream died"}}]}`, record.CauseNetwork},
	{200, `<html>Welcome</html>`, record.CauseNetwork},
	{200, `{"choices":[]}`, record.CauseNetwork},
	{529, ``, record.CauseNetwork},
	{404, `{"error":"no such model"}`, record.CauseSetup},
	{400, `{"error":{"message":"prompt is too long"}}`, record.CauseSize},
}

func TestFailures(t *testing.T) {
	for _, c := range failures {
		if _, err := model.ReadReply(c.status, c.body); err == nil || err.Cause != c.cause {
			t.Errorf("%+v: got %+v", c, err)
		}
	}
}

func TestWaitGivenInTheBody(t *testing.T) {
	for body, want := range map[string]time.Duration{
		`[{"error":{"message":"No.","details":[{"violations":[{"quotaId":"RequestsPerMinute"}]},{"retryDelay":"55s"}]}}]`: 55 * time.Second,
		`{"error":{"message":"Rate limit reached. Please try again in 7.5s."}}`:                                           7500 * time.Millisecond,
		`{"error":{"message":"No.","details":[{"retryDelay":"-5s"}]}}`:                                                    0,
	} {
		if _, err := model.ReadReply(429, body); err.Cause != record.CauseRateLimit || err.RetryAfter != want {
			t.Errorf("%s: got %+v", body, *err)
		}
	}
	daily := `[{"error":{"message":"Please retry in 55s.","details":[{"violations":[{"quotaId":"RequestsPerDay"}]},{"retryDelay":"55s"}]}}]`
	if _, err := model.ReadReply(429, daily); err.Cause != record.CauseQuota || err.RetryAfter != 0 {
		t.Errorf("a spent daily quota: got %+v", *err)
	}
}

func FuzzReply(f *testing.F) {
	for _, c := range failures {
		f.Add(c.status, c.body)
	}
	f.Add(200, `{"choices":[{"message":{"content":"x"}}],"usage":{"prompt_tokens":1,"prompt_tokens_details":{"cached_tokens":9}}}`)
	f.Fuzz(func(t *testing.T, status int, body string) {
		if reply, err := model.ReadResponse(status, body); (reply == nil) == (err == nil) {
			t.Fatalf("as a response, got %v and %v", reply, err)
		}
		reply, err := model.ReadReply(status, body)
		if (reply == nil) == (err == nil) {
			t.Fatalf("got %v and %v", reply, err)
		}
		if reply != nil && reply.Usage != nil && min(reply.Usage.Input, reply.Usage.CacheRead, reply.Usage.CacheWrite, reply.Usage.Output) < 0 {
			t.Errorf("got %+v", reply.Usage)
		}
	})
}
