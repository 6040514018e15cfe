package scripted

import (
	"strings"

	"github.com/tidwall/gjson"
)

func readResponses(body gjson.Result, r *Request) {
	r.Tools = toolNames(body.Get("tools"))
	r.addMessage("system", body.Get("instructions").Str)
	replying := false // one reply is a run of items
	for _, item := range body.Get("input").Array() {
		kind, role := item.Get("type").Str, item.Get("role").Str
		fromModel := role == "assistant" || strings.HasSuffix(kind, "_call")
		switch {
		case fromModel && !replying:
			r.Round++
		case fromModel:
		case kind == "additional_tools":
			r.Tools = append(r.Tools, toolNames(item.Get("tools"))...)
		case strings.HasSuffix(kind, "_call_output"):
			r.addMessage("tool", textOf(item.Get("output")))
		default:
			r.addMessage(role, textOf(item.Get("content")))
		}
		replying = fromModel
	}
}

// toolNames lists the tools, those in namespaces included.
func toolNames(tools gjson.Result) []string {
	return append(stringsOf(tools.Get("#.name")), stringsOf(tools.Get("#.tools.#.name|@flatten"))...)
}

func responsesItems(a answer) (items []object) {
	if a.text != "" {
		items = append(items, object{
			"type": "message", "id": "msg_" + a.id, "role": "assistant", "status": "completed",
			"content": []object{{"type": "output_text", "text": a.text, "annotations": []object{}}},
		})
	}
	for _, c := range a.calls {
		item := object{"id": "fc_" + c.id, "call_id": c.id, "name": c.name, "status": "completed"}
		if c.freeform {
			item["type"], item["input"] = "custom_tool_call", c.input
		} else {
			item["type"], item["arguments"] = "function_call", c.input
		}
		if c.namespace != "" {
			item["namespace"] = c.namespace
		}
		items = append(items, item)
	}
	return items
}

func responsesWhole(a answer) object {
	u := a.usage
	return object{
		"id": "resp_" + a.id, "object": "response", "created_at": 1, "status": "completed", "model": a.model,
		"output": responsesItems(a),
		"usage": object{
			"input_tokens": promptTokens(u), "output_tokens": u.Output, "total_tokens": promptTokens(u) + u.Output,
			"input_tokens_details":  object{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite},
			"output_tokens_details": object{"reasoning_tokens": reasoningTokens(u)},
		},
	}
}

func responsesEvents(a answer) []object {
	events := []object{{"type": "response.created", "response": object{"id": "resp_" + a.id, "created_at": 1, "model": a.model}}}
	for i, item := range responsesItems(a) {
		added := item
		if item["type"] == "message" {
			added = object{"type": "message", "id": item["id"], "role": "assistant", "content": []object{}}
		}
		events = append(events, object{"type": "response.output_item.added", "output_index": i, "item": added})
		if item["type"] == "message" {
			events = append(events, object{
				"type": "response.output_text.delta", "item_id": item["id"], "output_index": i, "content_index": 0, "delta": a.text,
			})
		}
		events = append(events, object{"type": "response.output_item.done", "output_index": i, "item": item})
	}
	return append(events, object{"type": "response.completed", "response": responsesWhole(a)})
}
