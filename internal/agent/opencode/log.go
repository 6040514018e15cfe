package opencode

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/agent/opencode/opencodestream"
	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// journalFile is written whenever opencode's database is.
const journalFile = ".local/share/opencode/opencode.db-wal"

// repliesQuery asks opencode's database for every reply of a model.
const repliesQuery = `select json_object('main', s.parent_id is null, 'model', m.data ->> 'modelID',
	'begun', exists (select 1 from part p where p.message_id = m.id), 'finish', m.data ->> 'finish',
	'cost', m.data -> 'cost', 'tokens', m.data -> 'tokens') as reply
	from message m join session s on s.id = m.session_id where m.data ->> 'role' = 'assistant' order by m.time_created`

var errorField = regexp.MustCompile(` error(?:\.error)?=("(?:[^"\\]|\\.)*")`)

func observe(ctx context.Context, l *cli.Launch, o *record.Observed) {
	stream := l.StreamTrace()
	if strings.Contains(stream.Stop.Detail, "Check server logs") {
		if message := loggedError(cli.Tail(l.Stderr), "message=failed"); message != "" {
			o.Stop = new(stopFor(message))
		}
	}
	if stream.Format == "" || stream.Rounds == nil && stream.Stop.Status == record.InfraError {
		return
	}
	if _, model, named := strings.Cut(l.Model, "/"); named && stream.Usage != nil && stream.Stop.Status == record.Completed {
		// The stream is complete and the model is known, so the database would add nothing,
		// and takes a second to ask.
		o.Model, o.Usage = model, stream.Usage
	} else {
		readReplies(ctx, l, o)
	}
	var skills []struct{ Name string }
	if loose.Unmarshal([]byte(l.Query(ctx, "opencode", "debug", "skill")), &skills) == nil {
		o.Skills = []string{}
		for _, s := range skills {
			o.Skills = append(o.Skills, s.Name)
		}
	}
}

func lastRetry(l *cli.Launch) string {
	return loggedError(cli.Tail(l.Stderr), `message="stream error"`)
}

// loggedError returns the error on the last line of the log that holds mark.
func loggedError(log, mark string) string {
	for _, quoted := range cli.Captures(errorField, cli.LastLineWith(log, mark)) {
		if message, err := strconv.Unquote(quoted); err == nil {
			return message
		}
	}
	return ""
}

var modelNotFound = regexp.MustCompile(`Model not found: ([^/]+)/(\S+)\. Did you mean: ([^,?]+)`)

// stopFor classifies an error that opencode logged. If a provider has no login, opencode says
// that the model is not found and then suggests that same model.
func stopFor(message string) record.Stop {
	if m := modelNotFound.FindStringSubmatch(message); m != nil && m[2] == m[3] {
		return ending.For(record.CauseLogin, "opencode has no login or key for the provider "+m[1])
	}
	return ending.FromError(message, 0)
}

// readReplies takes the model, the rounds, and totals that include subagents.
func readReplies(ctx context.Context, l *cli.Launch, o *record.Observed) {
	var replies []struct{ Reply string }
	if loose.Unmarshal([]byte(l.Query(ctx, "opencode", "db", repliesQuery, "--format", "json")), &replies) != nil {
		return
	}
	var totals transcript.Builder
	for _, row := range replies {
		var reply struct {
			Main   int
			Model  string
			Begun  int
			Finish string
			Cost   float64
			Tokens opencodestream.Tokens
		}
		if loose.Unmarshal([]byte(row.Reply), &reply) != nil {
			return
		}
		totals.AddUsage(reply.Tokens.Split())
		totals.AddCost(reply.Cost)
		if reply.Main != 0 {
			o.Model = reply.Model
		}
		if reply.Main != 0 && reply.Begun != 0 {
			totals.CountRound()
		}
		// opencode stores a request's tokens only after its tool calls end, so a run cut off
		// during a call lacks them.
		o.UsageInferred = o.UsageInferred || reply.Begun != 0 && reply.Finish == ""
	}
	o.Rounds, o.Usage, o.CostUSD = totals.Trace.Rounds, totals.Trace.Usage, totals.Trace.CostUSD
}
