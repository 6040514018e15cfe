package gemini

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/agent/gemini/geministream"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

const telemetryFile = ".gemini/telemetry.json"

// startACP has Gemini CLI write its telemetry to a file, and nowhere else.
// Over ACP nothing else has the requests of its router and its loop detector.
// Variables, unlike settings, win over those of the workspace.
func startACP(l *cli.Launch) error {
	l.Setenv("GEMINI_TELEMETRY_ENABLED", "true")
	l.Setenv("GEMINI_TELEMETRY_TARGET", "local")
	l.Setenv("GEMINI_TELEMETRY_OUTFILE", l.HomePath(telemetryFile))
	l.Setenv("GEMINI_TELEMETRY_LOG_PROMPTS", "false") // or each request would repeat the conversation
	// Over ACP it holds back stderr until it exits, and reports retries on stdout.
	l.RetryLog = l.Stdout
	return nil
}

// lastRetryACP returns the provider error if the last line of stdout reports a retry, which
// Gemini CLI sends as a thought.
func lastRetryACP(l *cli.Launch) string {
	end := cli.Tail(l.Stdout)
	line := end[strings.LastIndexByte(strings.TrimSpace(end), '\n')+1:]
	update := gjson.Get(line, "params.update")
	text, retry := strings.CutPrefix(update.Get("content.text").Str, "[Retry ")
	if !retry || update.Get("sessionUpdate").Str != "agent_thought_chunk" {
		return ""
	}
	_, fault, _ := strings.Cut(text, "] ")
	return fault
}

// observeACP also finds in the log the calls of tools that do not exist, for which Gemini CLI
// sends no ACP update.
func observeACP(_ context.Context, l *cli.Launch, o *record.Observed) {
	shown := map[string]bool{}
	l.ReadStream(func(s transcript.Step) { shown[s.ID] = true })
	unshown, seen, after := []record.UnshownCall{}, map[string]bool{}, 0
	readLogs(l, o, func(r *logRecord) {
		for _, call := range r.Calls {
			switch {
			case seen[call.ID]:
			case shown[call.ID]:
				after++
			case call.Description == "":
				unshown = append(unshown, record.UnshownCall{After: after, Name: call.Name, Outcome: record.Failed, Error: "no such tool"})
			}
			seen[call.ID] = true
		}
	})
	if o.Rounds != nil {
		o.Unshown = unshown
	}
	if o.ExitCode == nil || o.Rounds == nil { // the file is complete only after an exit
		return
	}
	// The telemetry also has replies that were discarded and asked for again, so it may have
	// more rounds than the log. With fewer, it is incomplete.
	if total, rounds := readTelemetry(l); rounds >= *o.Rounds {
		o.Usage, o.UsageInferred = transcript.KnownUsage(total), false
	}
}

// readTelemetry returns the tokens of all requests, and the number of those in the main
// conversation. It returns zeros unless the file can be read to its end.
func readTelemetry(l *cli.Launch) (total record.Usage, rounds int) {
	file, err := l.Open(telemetryFile)
	if err != nil {
		return total, 0
	}
	defer file.Close()
	window := &io.LimitedReader{R: file}
	for events := json.NewDecoder(window); ; {
		var e struct {
			Attributes struct {
				Name   string `json:"event.name"`
				Role   string `json:"role"`
				Total  int64  `json:"total_token_count"`
				Input  int64  `json:"input_token_count"`
				Cached int64  `json:"cached_content_token_count"`
			}
		}
		window.N = transcript.MaxLine
		if err := events.Decode(&e); errors.Is(err, io.EOF) && window.N > 0 {
			return total, rounds
		} else if err != nil {
			return record.Usage{}, 0
		}
		if a := e.Attributes; a.Name == "gemini_cli.api_response" {
			total.Add(geministream.Tokens{Total: a.Total, Input: a.Input, Cached: a.Cached}.Split())
			if a.Role == "main" {
				rounds++
			}
		}
	}
}
