package gemini

import (
	"context"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/agent/gemini/geministream"
	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// A logRecord is a line of Gemini CLI's log of one chat. A reply is written
// again whenever it changes.
type logRecord struct {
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
		Description string `json:"description"` // of the tool; empty if there is no such tool
		Result      []struct {
			Function struct {
				Response struct {
					Output loose.Text `json:"output"`
				} `json:"response"`
			} `json:"functionResponse"`
		} `json:"result"`
	} `json:"toolCalls"`
}

var (
	skillLine = regexp.MustCompile(`(?m)^  <skill>\n    <name>(.*)</name>$`)
	// commandTrailer matches what follows the output of a command that ended. It
	// has an exit code only if that is not 0.
	commandTrailer = regexp.MustCompile(`(?:\nExit Code: (-?\d+))?(\nSignal: \w+)?(?:\nBackground PIDs: .*)?\nProcess Group PGID: \d+(?:\n</\w+>)?\s*$`)
)

func observe(_ context.Context, l *cli.Launch, o *record.Observed) {
	stream := l.StreamTrace()
	if o.ExitCode != nil && *o.ExitCode != 0 {
		o.Stop = stopForExit(*o.ExitCode, stream.Stop, o.Stop)
	}
	readLogs(l, o, func(*logRecord) {})
	if stream.Usage != nil {
		o.Usage, o.UsageInferred = nil, false
	}
}

// promptFile is where Gemini CLI is asked to write its system prompt.
const promptFile = ".gemini/prompt.md"

// listedSkills returns the skills in the system prompt, or nil if that was not written. A list
// that was written is never empty, since some skills are built in.
func listedSkills(l *cli.Launch) []string {
	file, err := l.Open(promptFile)
	if err != nil {
		return nil
	}
	defer file.Close()
	prompt, _ := io.ReadAll(io.LimitReader(file, transcript.MaxLine)) // with no text, the list is unknown
	return cli.Captures(skillLine, string(prompt))
}

func lastRetry(l *cli.Launch) string { return cli.LastLineWith(cli.Tail(l.Stderr), ". Retrying ") }

// stopForExit uses the exit code to find the cause of a failure. After an API error, Gemini
// CLI exits with the HTTP status modulo 256.
func stopForExit(code int, stream record.Stop, stop *record.Stop) *record.Stop {
	const authError, badInput, badConfig = 41, 42, 52
	if stop != nil {
		stream = *stop
	}
	switch status := code + 256; {
	case stream.Status != record.InfraError:
	case code == authError:
		return new(ending.For(record.CauseLogin, stream.Detail))
	case code == badInput, code == badConfig:
		return new(ending.For(record.CauseSetup, stream.Detail))
	case stop == nil && ending.CauseOfStatus(status) != "":
		return new(ending.FromError(stream.Detail, status))
	}
	return stop
}

const logDir = ".gemini/tmp"

func isSubagentLog(log string) bool { return !strings.HasPrefix(path.Base(log), "session-") }

// readLogs adds to o what the logs of the chats tell, and hands each record of the
// main chat to each.
func readLogs(l *cli.Launch, o *record.Observed, each func(*logRecord)) {
	replies, rounds, codes := map[string]record.Usage{}, map[string]bool{}, map[string]int{}
	for _, name := range l.Logs(logDir) {
		whole := cli.ReadLog(l, name, func(r *logRecord) {
			if r.Tokens != nil {
				replies[r.ID] = geministream.Tokens{Total: r.Tokens.Total, Input: r.Tokens.Input, Cached: r.Tokens.Cached}.Split()
			}
			if isSubagentLog(name) {
				return
			}
			each(r)
			if r.Model != "" {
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
		o.Rounds, o.ExitCodes, o.Skills = new(len(rounds)), codes, listedSkills(l)
		o.Usage, o.UsageInferred = transcript.KnownUsage(total), true // the log of a chat lacks the router's requests
	}
}

func (r *logRecord) exitCodes(codes map[string]int) {
	for _, call := range r.Calls {
		if transcript.ToolNamed(call.Name) != transcript.ToolBash || len(call.Result) == 0 {
			continue
		}
		output := string(call.Result[0].Function.Response.Output)
		const end = 500
		if m := commandTrailer.FindStringSubmatch(output[max(0, len(output)-end):]); m != nil && (m[1] != "" || m[2] == "") {
			codes[call.ID], _ = strconv.Atoi(m[1])
		}
	}
}
