package model_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/model"
	"github.com/bench/bench/record"
)

// A canned is a reply written out as a provider sends it.
type canned struct {
	status int
	body   string
}

// A received is a request as the server got it.
type received struct{ path, body string }

// play returns a client whose server gives the replies in turn, and then repeats the last.
func play(t *testing.T, name string, replies ...canned) (*model.Client, *[]received) {
	t.Helper()
	var requests []received
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reply := replies[min(len(requests), len(replies)-1)]
		requests = append(requests, received{r.URL.Path, string(body)})
		w.WriteHeader(reply.status)
		_, _ = io.WriteString(w, reply.body)
	}))
	t.Cleanup(server.Close)
	for _, provider := range []string{"OPENAI", "OPENAI_COMPATIBLE", "OPENROUTER", "ANTHROPIC"} {
		t.Setenv(provider+"_BASE_URL", server.URL)
		t.Setenv(provider+"_API_KEY", "dummy")
	}
	client, err := model.New(name)
	if err != nil {
		t.Fatal(err)
	}
	client.Hurry()
	return client, &requests
}

// converse asks, answers the reply's call with "out", and returns the first reply.
func converse(t *testing.T, client *model.Client) *model.Reply {
	t.Helper()
	request := model.Request{Prompt: "hi", Tools: shell}
	reply, err := client.Complete(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	request.Turns = []model.Turn{{Reply: reply, Results: []string{"out"}}}
	if _, err := client.Complete(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	return reply
}

// each returns the JSON at path in every request.
func each(requests *[]received, path string) (values []string) {
	for _, r := range *requests {
		values = append(values, gjson.Get(r.body, path).Raw)
	}
	return values
}

func chatEnding(reason string) canned {
	return canned{200, `{"choices":[{"message":{"role":"assistant","content":"There"},"finish_reason":"` + reason + `"}]}`}
}

const responseItems = `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"sealed"},` +
	`{"type":"message","role":"assistant","phase":"commentary","content":[{"type":"output_text","text":"Looking."}]},` +
	`{"type":"function_call","id":"fc_1","call_id":"a","name":"bash","arguments":"{}"}`

var responseWithCall = canned{200, `{"status":"completed","error":null,"output":[` + responseItems + `]}`}

func TestContentInParts(t *testing.T) {
	reply, err := model.ReadReply(200, `{"choices":[{"message":{"content":[
		{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"reasoning","text":"so"},
		{"type":"text","text":"There are "},{"type":"text","text":"42."}],
		"tool_calls":[{"id":"a","function":{"name":"bash","arguments":{"command":"ls"}}}]}}]}`)
	if err != nil || reply.Text != "There are 42." || !slices.Equal(reply.Calls, []model.Call{{ID: "a", Name: "bash", Arguments: `{"command":"ls"}`}}) {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestAbortedReplyIsRetried(t *testing.T) {
	for _, c := range []struct {
		name  string
		reply canned
	}{
		{"compatible/m", chatEnding("error")},
		{"compatible/m", chatEnding("content_filter")},
		{"compatible/m", chatEnding("insufficient_system_resource")},
		{"compatible/m", chatEnding("function_call_filter: MALFORMED_FUNCTION_CALL")},
		{"openai/m", canned{200, `{"status":"incomplete","incomplete_details":{"reason":"content_filter"},"output":[]}`}},
		{"anthropic/m", canned{200, `{"content":[],"stop_reason":"refusal"}`}},
		{"openai/m", canned{200, `{"status":"failed","output":[]}`}},
	} {
		client, requests := play(t, c.name, c.reply)
		_, err := client.Complete(t.Context(), model.Request{Prompt: "hi"})
		if failure, ok := errors.AsType[*model.Error](err); !ok || !failure.Aborted || failure.Cause != record.CauseNetwork || len(*requests) != 3 {
			t.Errorf("%s: got %v after %d requests", c.reply.body, err, len(*requests))
		}
	}
}

func TestCutReply(t *testing.T) {
	for reason, want := range map[string]bool{"stop": false, "eos": false, "length": true, "model_length": true, "model_context_window_exceeded": true} {
		if reply, err := model.ReadReply(200, chatEnding(reason).body); err != nil || reply.Cut != want {
			t.Errorf("%s: got %+v, %v", reason, reply, err)
		}
	}
	if reply, err := model.ReadResponse(200, `{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"},"output":[]}`); err != nil || !reply.Cut {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestMaxTokens(t *testing.T) {
	full := canned{400, `{"error":{"message":"This endpoint's maximum context length is 32768 tokens."}}`}
	for _, c := range []struct {
		name, setting string
		replies       []canned
		want          []string
	}{
		{"openrouter/m", "", []canned{chatEnding("stop")}, []string{"32000"}},
		{"openrouter/m", "900", []canned{chatEnding("stop")}, []string{"900"}},
		{"openrouter/m", "", []canned{full, chatEnding("stop")}, []string{"32000", ""}},
		{"openrouter/m", "", []canned{full}, []string{"32000", ""}},
		{"compatible/m", "", []canned{full}, []string{""}},
	} {
		t.Setenv("BENCH_MODEL_MAX_TOKENS", c.setting)
		client, requests := play(t, c.name, c.replies...)
		_, err := client.Complete(t.Context(), model.Request{Prompt: "hi"})
		if got := each(requests, "max_tokens"); !slices.Equal(got, c.want) || (err != nil) != (c.replies[len(c.replies)-1] == full) {
			t.Errorf("%+v: sent %q, got %v", c, got, err)
		}
	}
	t.Setenv("BENCH_MODEL_MAX_TOKENS", "0")
	if _, err := model.New("openrouter/m"); err == nil || !strings.Contains(err.Error(), "BENCH_MODEL_MAX_TOKENS") {
		t.Errorf("got %v", err)
	}
}

func TestResponsesCarryReasoning(t *testing.T) {
	client, requests := play(t, "openai/m", responseWithCall)
	if reply := converse(t, client); reply.Text != "Looking." || !slices.Equal(reply.Calls, []model.Call{{ID: "a", Name: "bash", Arguments: "{}"}}) {
		t.Errorf("got %+v", reply)
	}
	want := `[false,["reasoning.encrypted_content"],false,"hi",` + responseItems + `,"function_call_output","a","out",5]`
	if got := each(requests, "[store,include,tools.0.strict,input.0.content,input.1,input.2,input.3,input.4.type,input.4.call_id,input.4.output,input.#]")[1]; got != want {
		t.Errorf("sent %s", got)
	}
}

func TestModelThatDoesNotReason(t *testing.T) {
	refusal := canned{400, `{"error":{"message":"Encrypted content is not supported with this model.","param":"include"}}`}
	client, requests := play(t, "openai/m", refusal, responseWithCall)
	converse(t, client)
	if got := each(requests, "include.#"); !slices.Equal(got, []string{"1", "", ""}) {
		t.Errorf("sent %q", got)
	}
}

func TestServerWithOnlyChatCompletions(t *testing.T) {
	for _, status := range []int{404, 405, 501} {
		client, requests := play(t, "openai/m", canned{status, "no such page"}, chatEnding("stop"))
		converse(t, client)
		var paths []string
		for _, r := range *requests {
			paths = append(paths, r.path)
		}
		if !slices.Equal(paths, []string{"/v1/responses", "/v1/chat/completions", "/v1/chat/completions"}) {
			t.Errorf("%d: asked %q", status, paths)
		}
	}
	client, _ := play(t, "openai/m", canned{400, "messages is required"})
	if _, err := client.Complete(t.Context(), model.Request{Prompt: "hi"}); err == nil || !strings.Contains(err.Error(), "use compatible/m") {
		t.Errorf("got %v", err)
	}
}

func TestMessagesCarryThinking(t *testing.T) {
	const thinking, call = `{"type":"thinking","thinking":"hm","signature":"sealed"}`, `{"type":"tool_use","id":"a","name":"bash","input":{"command":"ls"}}`
	client, requests := play(t, "anthropic/m", canned{200, `{"stop_reason":"tool_use","content":[` + thinking + `,{"type":"text","text":""},` + call + `],
		"usage":{"input_tokens":10,"cache_read_input_tokens":60,"cache_creation_input_tokens":30,"output_tokens":5}}`})
	reply := converse(t, client)
	if reply.Text != "" || !slices.Equal(reply.Calls, []model.Call{{ID: "a", Name: "bash", Arguments: `{"command":"ls"}`}}) ||
		*reply.Usage != (record.Usage{Input: 10, CacheRead: 60, CacheWrite: 30, Output: 5}) {
		t.Errorf("got %+v", reply)
	}
	want := `[32000,"ephemeral",[` + thinking + "," + call + `],"a","out"]`
	if got := each(requests, "[max_tokens,cache_control.type,messages.1.content,messages.2.content.0.tool_use_id,messages.2.content.0.content.0.text]")[1]; got != want {
		t.Errorf("sent %s", got)
	}
	// A request without tools is not cached, and an empty result has no block of text.
	if _, err := client.Complete(t.Context(), model.Request{Prompt: "hi", Turns: []model.Turn{{Reply: reply, Results: []string{""}}}}); err != nil {
		t.Fatal(err)
	}
	if got := each(requests, "[cache_control,messages.2.content.0.tool_use_id,messages.2.content.0.content]")[2]; got != `["a"]` {
		t.Errorf("sent %s", got)
	}
}

func TestCutMessage(t *testing.T) {
	for _, reason := range []string{"max_tokens", "model_context_window_exceeded"} {
		client, _ := play(t, "anthropic/m", canned{200, `{"content":[],"stop_reason":"` + reason + `"}`})
		if reply, err := client.Complete(t.Context(), model.Request{Prompt: "hi"}); err != nil || !reply.Cut {
			t.Errorf("%s: got %+v, %v", reason, reply, err)
		}
	}
}
