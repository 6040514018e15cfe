package agent

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

const geminiTelemetry = ".gemini/telemetry.json"

// startGeminiACP has Gemini CLI write its telemetry to a file, and nowhere else.
// Over ACP nothing else has the requests of its router and its loop detector.
// Variables, unlike settings, win over those of the workspace.
func startGeminiACP(l *launch) error {
	l.setenv("GEMINI_TELEMETRY_ENABLED", "true")
	l.setenv("GEMINI_TELEMETRY_TARGET", "local")
	l.setenv("GEMINI_TELEMETRY_OUTFILE", l.home(geminiTelemetry))
	l.setenv("GEMINI_TELEMETRY_LOG_PROMPTS", "false") // or each request would repeat the conversation
	l.retryLog = l.Stdout                             // it holds back its stderr until it exits
	return nil
}

// geminiAdapterRetry returns the fault in the last line of a transcript, if it has one.
func geminiAdapterRetry(transcript string) string {
	line := transcript[strings.LastIndexByte(strings.TrimSpace(transcript), '\n')+1:]
	update := gjson.Get(line, "params.update")
	text, retry := strings.CutPrefix(update.Get("content.text").Str, "[Retry ")
	if !retry || update.Get("sessionUpdate").Str != "agent_thought_chunk" {
		return ""
	}
	_, fault, _ := strings.Cut(text, "] ")
	return fault
}

func observeGeminiACP(_ context.Context, l *launch, o *record.Observed) {
	if readGeminiLogs(l, o); o.Rounds != nil {
		o.Unshown = geminiUnshown(l)
	}
	if o.ExitCode == nil || o.Rounds == nil { // the file is complete only after an exit
		return
	}
	// A reply that was asked for again is in the telemetry alone.
	if total, rounds := readGeminiTelemetry(l); rounds >= *o.Rounds {
		o.Usage, o.UsageInferred = known(total), false
	}
}

// geminiUnshown finds the calls of tools that do not exist, of which ACP hears nothing.
func geminiUnshown(l *launch) []record.UnshownCall {
	shown := map[string]bool{}
	l.readStream(func(s transcript.Step) { shown[s.ID] = true })
	unshown, seen, after := []record.UnshownCall{}, map[string]bool{}, 0
	for _, name := range slices.DeleteFunc(l.logs(geminiLogs), isGeminiSubagent) {
		readLog(l, name, func(r *geminiRecord) {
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
	}
	return unshown
}

// readGeminiTelemetry returns nothing unless the file can be read to its end.
func readGeminiTelemetry(l *launch) (total record.Usage, rounds int) {
	file, err := l.open(geminiTelemetry)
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
		window.N = MaxLine
		if err := events.Decode(&e); errors.Is(err, io.EOF) && window.N > 0 {
			return total, rounds
		} else if err != nil {
			return record.Usage{}, 0
		}
		if a := e.Attributes; a.Name == "gemini_cli.api_response" {
			total.Add(geminiTokens{Total: a.Total, Input: a.Input, Cached: a.Cached}.usage())
			if a.Role == "main" {
				rounds++
			}
		}
	}
}
