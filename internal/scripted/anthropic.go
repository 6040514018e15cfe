package scripted

import (
	"encoding/json"
	"maps"

	"github.com/tidwall/gjson"
)

func readAnthropic(body gjson.Result, r *Request) {
	r.Tools = stringsOf(body.Get("tools.#.name"))
	r.addMessage("system", textOf(body.Get("system")))
	for _, message := range body.Get("messages").Array() {
		r.addMessage(message.Get("role").Str, textOf(message.Get("content")))
		for _, result := range message.Get(`content.#(type=="tool_result")#`).Array() {
			r.addMessage("tool", textOf(result.Get("content")))
		}
	}
}

func anthropicBlocks(a answer) (blocks []object) {
	if a.text != "" {
		blocks = append(blocks, object{"type": "text", "text": a.text})
	}
	for _, c := range a.calls {
		blocks = append(blocks, object{"type": "tool_use", "id": c.id, "name": c.name, "input": json.RawMessage(c.input)})
	}
	return blocks
}

func anthropicMessage(a answer) object {
	reason := "end_turn"
	if len(a.calls) > 0 {
		reason = "tool_use"
	}
	return object{
		"id": "msg_" + a.id, "type": "message", "role": "assistant", "model": a.model,
		"content": anthropicBlocks(a), "stop_reason": reason, "stop_sequence": nil,
		"usage": object{
			"input_tokens": a.usage.Input, "output_tokens": a.usage.Output,
			"cache_read_input_tokens": a.usage.CacheRead, "cache_creation_input_tokens": a.usage.CacheWrite,
		},
	}
}

func anthropicEvents(a answer) []object {
	whole := anthropicMessage(a)
	// As at the real service, the output is not known until the last event.
	early := a
	early.usage.Output = 1
	start := anthropicMessage(early)
	start["content"], start["stop_reason"] = []object{}, nil
	events := []object{{"type": "message_start", "message": start}}
	for i, block := range anthropicBlocks(a) {
		empty, delta := maps.Clone(block), object{"type": "text_delta", "text": block["text"]}
		if input, ok := block["input"]; ok {
			empty["input"], delta = object{}, object{"type": "input_json_delta", "partial_json": encode(input)}
		} else {
			empty["text"] = ""
		}
		events = append(events,
			object{"type": "content_block_start", "index": i, "content_block": empty},
			object{"type": "content_block_delta", "index": i, "delta": delta},
			object{"type": "content_block_stop", "index": i})
	}
	return append(events,
		object{"type": "message_delta", "delta": object{"stop_reason": whole["stop_reason"]}, "usage": whole["usage"]},
		object{"type": "message_stop"})
}
