package scripted

import "github.com/tidwall/gjson"

func readChat(body gjson.Result, r *Request) {
	r.Tools = stringsOf(body.Get("tools.#.function.name"))
	for _, message := range body.Get("messages").Array() {
		r.addMessage(message.Get("role").Str, textOf(message.Get("content")))
	}
}

func chatMessage(a answer) (message object, reason string) {
	message = object{"role": "assistant", "content": a.text}
	if len(a.calls) == 0 {
		return message, "stop"
	}
	var calls []object
	for i, c := range a.calls {
		calls = append(calls, object{"index": i, "id": c.id, "type": "function", "function": object{"name": c.name, "arguments": c.input}})
	}
	message["tool_calls"] = calls
	return message, "tool_calls"
}

func chatUsage(u Usage) object {
	return object{
		"prompt_tokens": promptTokens(u), "completion_tokens": u.Output, "total_tokens": promptTokens(u) + u.Output,
		"prompt_tokens_details":     object{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite},
		"completion_tokens_details": object{"reasoning_tokens": reasoningTokens(u)},
	}
}

func chatDocument(a answer, kind string, choice object) object {
	choice["index"] = 0
	return object{"id": "chat_" + a.id, "object": kind, "created": 1, "model": a.model, "choices": []object{choice}}
}

func chatCompletion(a answer) object {
	message, reason := chatMessage(a)
	completion := chatDocument(a, "chat.completion", object{"message": message, "finish_reason": reason})
	completion["usage"] = chatUsage(a.usage)
	return completion
}

func chatChunks(a answer) []object {
	message, reason := chatMessage(a)
	last := chatDocument(a, "chat.completion.chunk", object{"delta": object{}, "finish_reason": reason})
	last["usage"] = chatUsage(a.usage)
	return []object{chatDocument(a, "chat.completion.chunk", object{"delta": message}), last}
}
