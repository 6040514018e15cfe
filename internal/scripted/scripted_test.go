package scripted

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/transcript"
)

// That real clients accept these replies is for the end-to-end tests to show.
func TestEveryProtocolReadsTheSameConversation(t *testing.T) {
	for path, body := range map[string]string{
		"/v1/messages": `{"model":"m","stream":true,"system":[{"text":"rules"}],"tools":[{"name":"t"}],"messages":[
			{"role":"user","content":"ask"},{"role":"assistant","content":[{"type":"tool_use"}]},
			{"role":"user","content":[{"type":"tool_result","content":[{"text":"out"}]}]}]}`,
		"/v1/responses": `{"model":"m","instructions":"rules","input":[{"type":"additional_tools","tools":[{"tools":[{"name":"t"}]}]},
			{"role":"user","content":[{"text":"ask"}]},{"role":"assistant"},{"type":"function_call"},{"type":"function_call_output","output":"out"}]}`,
		"/v1/chat/completions": `{"model":"m","tools":[{"function":{"name":"t"}}],"messages":[
			{"role":"system","content":"rules"},{"role":"user","content":"ask"},{"role":"assistant"},{"role":"tool","content":"out"}]}`,
		"/v1beta/models/m:streamGenerateContent": `{"systemInstruction":{"parts":[{"text":"rules"}]},"tools":[{"functionDeclarations":[{"name":"t"}]}],
			"contents":[{"role":"user","parts":[{"text":"ask"}]},{"role":"model"},{"role":"user","parts":[{"functionResponse":{"response":{"output":"out"}}}]}]}`,
	} {
		server := Start(t, Steps(Reply{Text: "first"}, Reply{Text: "second"}))
		res, err := http.Post(server.URL+path, "application/json", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(res.Body)
		_ = res.Body.Close()
		if !strings.Contains(string(got), `"second `+transcript.ScriptedMark+`"`) {
			t.Errorf("%s: replied %s", path, got)
		}
		r := server.Exchanges()[0].Request
		if r.Model != "m" || strings.TrimSpace(r.System) != "rules" || strings.TrimSpace(r.Prompt) != "ask" || r.Round != 1 ||
			!slices.Equal(r.Tools, []string{"t"}) || !slices.Equal(r.Results, []string{"out"}) {
			t.Errorf("%s: read %+v", path, r)
		}
	}
}

func TestRules(t *testing.T) {
	script, err := Rules(`
- {times: 1, status: 429}
- {side: true, text: judged}
- {prompt: a+b, unless: secret, steps: [{shell: ls, read: f}, {text: end}]}
`)
	if err != nil {
		t.Fatal(err)
	}
	if script(Request{}).Fault == nil || script(Request{}).Fault != nil {
		t.Error("the fault is not given once")
	}
	if script(Request{Side: true}).Text != "judged" || len(script(Request{Prompt: "aab"}).Calls) != 2 ||
		script(Request{Prompt: "aab", Round: 1}).Text != "end" || script(Request{Prompt: "aab", System: "secret"}).Text != "Done." {
		t.Error("a request met the wrong rule")
	}
	if _, err := Rules("- {shel: ls}"); err == nil {
		t.Error("a misspelt key passed")
	}
}
