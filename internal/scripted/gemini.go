package scripted

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/tidwall/gjson"
)

// simpleRoute answers Gemini CLI's question of which model to use. It asks
// again and again until the answer has this form.
const simpleRoute = `{"complexity_reasoning":"A small task.","complexity_score":1}`

func asksForRoute(r Request) bool {
	return r.Side && r.Protocol == "gemini" && strings.Contains(r.Body, `"complexity_score"`)
}

func readGemini(body gjson.Result, r *Request) {
	name, method, _ := strings.Cut(path.Base(r.Path), ":")
	r.Model, r.stream = name, method == "streamGenerateContent"
	r.Tools = stringsOf(body.Get("tools.#.functionDeclarations.#.name|@flatten"))
	r.addMessage("system", textOf(body.Get("systemInstruction.parts")))
	for _, content := range body.Get("contents").Array() {
		r.addMessage(content.Get("role").Str, textOf(content.Get("parts")))
		for _, response := range content.Get("parts.#.functionResponse.response").Array() {
			r.addMessage("tool", response.Get("output").Str+response.Get("error").Str)
		}
	}
}

func geminiResponse(a answer) object {
	var parts []object
	if a.text != "" {
		parts = append(parts, object{"text": a.text})
	}
	for _, c := range a.calls {
		parts = append(parts, object{"functionCall": object{"id": c.id, "name": c.name, "args": json.RawMessage(c.input)}})
	}
	u := a.usage
	return object{
		"responseId": "resp_" + a.id, "modelVersion": a.model,
		"candidates": []object{{"index": 0, "finishReason": "STOP", "content": object{"role": "model", "parts": parts}}},
		"usageMetadata": object{
			"promptTokenCount": promptTokens(u), "cachedContentTokenCount": u.CacheRead,
			"candidatesTokenCount": u.Output - reasoningTokens(u), "thoughtsTokenCount": reasoningTokens(u),
			"totalTokenCount": promptTokens(u) + u.Output,
		},
	}
}
