package codex

import (
	"context"
	"path"
	"slices"

	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/agent/codex/codexstream"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// adapterLog is where the adapter puts Codex's stderr, among other things.
const adapterLog = ".codex/adapter/app-server.log"

// startACP gives Codex the full access that it has under --agent codex. Its own sandbox may
// not start inside ours, and by default a second model reviews its calls.
func startACP(l *cli.Launch) error {
	l.Config["sandbox_mode"] = "danger-full-access"
	l.Setenv("INITIAL_AGENT_MODE", "agent-full-access")
	l.Setenv("APP_SERVER_LOGS", l.HomePath(path.Dir(adapterLog)))
	enableTracing(l)
	if l.Model != "" {
		l.Config["model"] = l.Model // once the session has started, it accepts only the models that it knows
	}
	// Only "codex exec" reads this variable, so the adapter gets the key in a login file.
	if key := l.Getenv("CODEX_API_KEY"); key != "" {
		return l.WriteSettings(".codex/auth.json", cli.Settings{"OPENAI_API_KEY": key})
	}
	return nil
}

// lastRetryACP is lastRetry for a run under the adapter, which writes Codex's stderr to its
// own log.
func lastRetryACP(l *cli.Launch) string {
	log, err := l.Open(adapterLog)
	if err != nil {
		return ""
	}
	defer log.Close()
	return lastRetry(cli.Tail(log))
}

// observeACP adds to observe the commands that the adapter showed as reads or searches. If the
// adapter showed calls that "codex exec" would not have, the calls from the log cannot be
// placed among them, and are dropped.
func observeACP(_ context.Context, l *cli.Launch, o *record.Observed) {
	observeReset(l, o)
	stderr := l.Stderr
	log, err := l.Open(adapterLog)
	if err == nil {
		defer log.Close()
		stderr = log
	}
	shown := map[string]transcript.Tool{}
	l.ReadStream(func(s transcript.Step) { shown[s.ID] = s.Tool })
	var (
		total     record.Usage
		commands  []record.UnshownCall
		counted   = map[codexstream.Usage]bool{} // a count may be repeated, and a subagent's rollout may repeat its parent's
		sameCalls = err == nil                   // the adapter showed the calls that "codex exec" would have
	)
	whole := readRollouts(l, stderr, o, func(r *logRecord) {
		switch p := &r.Payload; {
		case p.Type == "token_count":
			var info struct {
				Total codexstream.Usage `json:"total_token_usage"`
				Last  codexstream.Usage `json:"last_token_usage"`
			}
			if loose.Unmarshal(p.Info, &info) == nil && !counted[info.Total] {
				counted[info.Total] = true
				total.Add(info.Last.Split())
			}
		case p.Type != "item_completed" || shown[p.Item.ID] == "":
		case p.Item.Type == "CommandExecution" && shown[p.Item.ID] != transcript.ToolBash:
			var command loose.Command
			if loose.Unmarshal(p.Item.Command, &command) == nil {
				commands = append(commands, record.UnshownCall{ID: p.Item.ID, Command: string(command)})
			}
		default:
			sameCalls = sameCalls && (slices.Contains(printedItems, p.Item.Type) || p.Item.Type == "SubAgentActivity")
		}
	})
	if !whole {
		return
	}
	if sameCalls && o.Unshown != nil {
		o.Unshown = append(o.Unshown, commands...)
	} else {
		o.Unshown = nil
	}
	if o.Usage == nil { // older releases log only these counts
		o.Usage, o.UsageInferred = transcript.KnownUsage(total), true
	}
}
