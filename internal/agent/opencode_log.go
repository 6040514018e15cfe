package agent

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/bench/bench/record"
)

// opencodeJournal is written whenever opencode's database is.
const opencodeJournal = ".local/share/opencode/opencode.db-wal"

// opencodeReplies asks opencode's database for every reply of a model.
const opencodeReplies = `select json_object('main', s.parent_id is null, 'model', m.data ->> 'modelID',
	'begun', exists (select 1 from part p where p.message_id = m.id), 'finish', m.data ->> 'finish',
	'cost', m.data -> 'cost', 'tokens', m.data -> 'tokens') as reply
	from message m join session s on s.id = m.session_id where m.data ->> 'role' = 'assistant' order by m.time_created`

var opencodeLoggedError = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` error(?:\.error)?=("(?:[^"\\]|\\.)*")`) })

func observeOpencode(ctx context.Context, l *launch, o *record.Observed) {
	stream := l.streamTrace()
	if strings.Contains(stream.Stop.Detail, "Check server logs") {
		if message := loggedError(tail(l.Stderr), "message=failed"); message != "" {
			o.Stop = new(opencodeFailure(message))
		}
	}
	if stream.Format == "" || stream.Rounds == nil && stream.Stop.Status == record.InfraError {
		return
	}
	if _, model, named := strings.Cut(l.Model, "/"); named && stream.Usage != nil && stream.Stop.Status == record.Completed {
		o.Model, o.Usage = model, stream.Usage // the database would take a second, and add nothing
	} else {
		readOpencodeReplies(ctx, l, o)
	}
	var skills []struct{ Name string }
	if unmarshal([]byte(l.query(ctx, "debug", "skill")), &skills) == nil {
		o.Skills = []string{}
		for _, s := range skills {
			o.Skills = append(o.Skills, s.Name)
		}
	}
}

// startOpencodeACP has stderr tell of retries.
func startOpencodeACP(l *launch) error {
	l.setenv("OPENCODE_PRINT_LOGS", "1")
	l.setenv("OPENCODE_LOG_LEVEL", "ERROR")
	return nil
}

func opencodeRetry(stderr string) string { return loggedError(stderr, `message="stream error"`) }

// loggedError returns the error on the last line of the log that holds mark.
func loggedError(log, mark string) string {
	for _, quoted := range captures(opencodeLoggedError(), lastLineWith(log, mark)) {
		if message, err := strconv.Unquote(quoted); err == nil {
			return message
		}
	}
	return ""
}

var opencodeNoModel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`Model not found: ([^/]+)/(\S+)\. Did you mean: ([^,?]+)`)
})

// opencodeFailure knows a provider with no login by its symptom: the model is
// not found, and that very model is suggested.
func opencodeFailure(message string) record.Stop {
	if m := opencodeNoModel().FindStringSubmatch(message); m != nil && m[2] == m[3] {
		return stopped(record.CauseLogin, "opencode has no login or key for the provider "+m[1])
	}
	return failure(message, 0)
}

// readOpencodeReplies takes the model, the rounds, and totals that include subagents.
func readOpencodeReplies(ctx context.Context, l *launch, o *record.Observed) {
	var replies []struct{ Reply string }
	if unmarshal([]byte(l.query(ctx, "db", opencodeReplies, "--format", "json")), &replies) != nil {
		return
	}
	var f fold
	for _, row := range replies {
		var reply struct {
			Main   int
			Model  string
			Begun  int
			Finish string
			Cost   float64
			Tokens opencodeTokens
		}
		if unmarshal([]byte(row.Reply), &reply) != nil {
			return
		}
		f.bill(reply.Tokens.usage())
		f.charge(reply.Cost)
		if reply.Main != 0 {
			o.Model = reply.Model
		}
		if reply.Main != 0 && reply.Begun != 0 {
			f.round()
		}
		// A request has its tokens only when its calls are over.
		o.UsageInferred = o.UsageInferred || reply.Begun != 0 && reply.Finish == ""
	}
	o.Rounds, o.Usage, o.CostUSD = f.trace.Rounds, f.trace.Usage, f.trace.CostUSD
}
