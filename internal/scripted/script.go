// Package scripted is a stand-in for model providers, for tests. It serves one
// script on loopback in the protocols of Anthropic, OpenAI (responses and chat)
// and Google, so that real agent CLIs run against it.
//
// A script sees only the request, which holds the whole conversation. The
// server keeps no session, so any number of runs can share it.
package scripted

import (
	"strings"

	"github.com/bench/bench/record"
)

// A Script decides the reply to a request. The server runs one call at a time.
type Script func(Request) Reply

// A Request is what a client sent, whatever its protocol.
type Request struct {
	Protocol string   `json:"protocol"` // anthropic, responses, chat or gemini
	Path     string   `json:"path"`
	Model    string   `json:"model"`
	Key      string   `json:"key"`
	System   string   `json:"system"`
	Prompt   string   `json:"prompt"` // all the text in the user's role
	Tools    []string `json:"tools"`
	Results  []string `json:"results"` // of the tool calls so far
	Round    int      `json:"round"`   // the model's replies so far
	// Side marks a request that offers no tools: for a title, a route or a judgement.
	Side bool   `json:"side"`
	Body string `json:"-"`

	stream bool
}

// Contains reports whether text reached the model by any route.
func (r Request) Contains(text string) bool { return strings.Contains(r.text(), text) }

func (r Request) text() string {
	return r.System + "\n" + r.Prompt + "\n" + strings.Join(r.Results, "\n")
}

// A Reply is what the model says. With no calls it is the final answer.
type Reply struct {
	Text  string
	Calls []Call
	// Usage is what to bill; if nil, that follows from the length of the texts.
	Usage *Usage
	Fault *Fault
}

// Usage counts tokens in four parts that do not overlap.
type Usage = record.Usage

// A Fault takes the place of a reply, and bills nothing.
type Fault struct {
	Status     int    // an HTTP status, such as 401 or 429
	Message    string // by default, the status's name
	RetryAfter float64
	Hang       bool // send nothing until the client gives up
	Malformed  bool // send status 200 and half a reply
	Aborted    bool // send status 200 and a chat completion that a content filter stopped
}

// Do returns a reply that makes the calls, in parallel.
func Do(calls ...Call) Reply { return Reply{Calls: calls} }

// Steps returns a script that gives the replies in turn, then says "Done.".
// That is also its answer to a side request.
func Steps(replies ...Reply) Script {
	return func(r Request) Reply {
		if r.Side || r.Round >= len(replies) {
			return Reply{Text: "Done."}
		}
		return replies[r.Round]
	}
}

// usageOf bills a token for every four bytes, with a share in each part that
// the protocol has, so that a client that confuses two parts is found out.
func usageOf(r Request, reply Reply) Usage {
	read := int64(len(r.text())/4 + 20)
	u := Usage{CacheRead: read / 2, CacheWrite: read / 8, Output: int64(len(reply.Text)/4 + 8 + 20*len(reply.Calls))}
	u.Input = read - u.CacheRead - u.CacheWrite
	if reply.Usage != nil {
		u = *reply.Usage
	}
	if r.Protocol == "gemini" {
		u.Input, u.CacheWrite = u.Input+u.CacheWrite, 0
	}
	return u
}

// promptTokens is the input as OpenAI and Google count it, cache included.
func promptTokens(u Usage) int64 { return u.Input + u.CacheRead + u.CacheWrite }

// reasoningTokens is the share of the output that is reported as reasoning.
func reasoningTokens(u Usage) int64 { return u.Output / 4 }
