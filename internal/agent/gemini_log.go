package agent

import (
	"context"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// A geminiRecord is a line of Gemini CLI's log of one chat. A reply is written
// again whenever it changes.
type geminiRecord struct {
	ID     string `json:"id"`
	Model  string `json:"model"`
	Tokens *struct {
		Input  int64 `json:"input"`
		Cached int64 `json:"cached"`
		Total  int64 `json:"total"`
	} `json:"tokens"`
	Calls []struct {
		ID          string `json:"id"`
		Name        string `json:"name"`
		Description string `json:"description"` // the tool's
		Result      []struct {
			Function struct {
				Response struct {
					Output content `json:"output"`
				} `json:"response"`
			} `json:"functionResponse"`
		} `json:"result"`
	} `json:"toolCalls"`
}

var (
	geminiSkillLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^  <skill>\n    <name>(.*)</name>$`) })
	// geminiTrailer matches what follows the output of a command that ended. It
	// has an exit code only if that is not 0.
	geminiTrailer = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\nExit Code: (-?\d+))?(\nSignal: \w+)?(?:\nBackground PIDs: .*)?\nProcess Group PGID: \d+(?:\n</\w+>)?\s*$`)
	})
)

func observeGemini(_ context.Context, l *launch, o *record.Observed) {
	stream := l.streamTrace()
	if o.ExitCode != nil && *o.ExitCode != 0 {
		o.Stop = geminiExit(*o.ExitCode, stream.Stop, o.Stop)
	}
	readGeminiLogs(l, o)
	if stream.Usage != nil {
		o.Usage, o.UsageInferred = nil, false
	}
}

// geminiPrompt is where Gemini CLI is asked to write its system prompt.
const geminiPrompt = ".gemini/prompt.md"

// geminiSkills returns the skills that the model was told of. There are always
// some that are built in.
func geminiSkills(l *launch) []string {
	file, err := l.open(geminiPrompt)
	if err != nil {
		return nil
	}
	defer file.Close()
	prompt, _ := io.ReadAll(io.LimitReader(file, MaxLine)) // with no text, the list is unknown
	return captures(geminiSkillLine(), string(prompt))
}

func geminiRetry(stderr string) string { return lastLineWith(stderr, ". Retrying ") }

// geminiExit refines a stop by the exit code, which after an API error is the
// HTTP status modulo 256.
func geminiExit(code int, stream record.Stop, stop *record.Stop) *record.Stop {
	const authError, badInput, badConfig = 41, 42, 52
	if stop != nil {
		stream = *stop
	}
	switch status := code + 256; {
	case stream.Status != record.InfraError:
	case code == authError:
		return new(stopped(record.CauseLogin, stream.Detail))
	case code == badInput, code == badConfig:
		return new(stopped(record.CauseSetup, stream.Detail))
	case stop == nil && causeOfStatus(status) != "":
		return new(failure(stream.Detail, status))
	}
	return stop
}

const geminiLogs = ".gemini/tmp"

func isGeminiSubagent(log string) bool { return !strings.HasPrefix(path.Base(log), "session-") }

func readGeminiLogs(l *launch, o *record.Observed) {
	replies, rounds, codes := map[string]record.Usage{}, map[string]bool{}, map[string]int{}
	for _, name := range l.logs(geminiLogs) {
		whole := readLog(l, name, func(r *geminiRecord) {
			if r.Tokens != nil {
				replies[r.ID] = geminiTokens{Total: r.Tokens.Total, Input: r.Tokens.Input, Cached: r.Tokens.Cached}.usage()
			}
			if !isGeminiSubagent(name) && r.Model != "" {
				rounds[r.ID], o.Model = true, r.Model
				r.exitCodes(codes)
			}
		})
		if !whole {
			return
		}
	}
	var total record.Usage
	for _, u := range replies {
		total.Add(u)
	}
	if len(rounds) > 0 {
		o.Rounds, o.ExitCodes, o.Skills = new(len(rounds)), codes, geminiSkills(l)
		o.Usage, o.UsageInferred = known(total), true // the log of a chat lacks the router's requests
	}
}

func (r *geminiRecord) exitCodes(codes map[string]int) {
	for _, call := range r.Calls {
		if toolKind(call.Name) != transcript.ToolBash || len(call.Result) == 0 {
			continue
		}
		output := string(call.Result[0].Function.Response.Output)
		const end = 500
		if m := geminiTrailer().FindStringSubmatch(output[max(0, len(output)-end):]); m != nil && (m[1] != "" || m[2] == "") {
			codes[call.ID], _ = strconv.Atoi(m[1])
		}
	}
}
