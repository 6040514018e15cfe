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

// startACP gives Codex the freedom that it has as the agent "codex". Its own
// sandbox may not start inside ours, and by default a second model reviews its calls.
func startACP(l *cli.Launch) error {
	l.Config["sandbox_mode"] = "danger-full-access"
	l.Setenv("INITIAL_AGENT_MODE", "agent-full-access")
	l.Setenv("APP_SERVER_LOGS", l.HomePath(path.Dir(adapterLog)))
	enableTracing(l)
	if l.Model != "" {
		l.Config["model"] = l.Model // later, it takes only the models that it knows
	}
	if key := l.Getenv("CODEX_API_KEY"); key != "" { // which only "codex exec" reads
		return l.WriteSettings(".codex/auth.json", cli.Settings{"OPENAI_API_KEY": key})
	}
	return nil
}

// lastRetryACP is lastRetry for the stderr that the adapter keeps to itself.
func lastRetryACP(l *cli.Launch) string {
	log, err := l.Open(adapterLog)
	if err != nil {
		return ""
	}
	defer log.Close()
	return lastRetry(cli.Tail(log))
}

// A adapterRecord is a line of a rollout, as far as only an adapter's run needs it.
type adapterRecord struct {
	Payload struct {
		Type string
		Item struct {
			Type, ID string
			Command  loose.Command
		}
		Info struct {
			Total codexstream.Usage `json:"total_token_usage"`
			Last  codexstream.Usage `json:"last_token_usage"`
		}
	}
}

func observeACP(ctx context.Context, l *cli.Launch, o *record.Observed) {
	logged := *l
	stderr, err := l.Open(adapterLog)
	if err == nil {
		defer stderr.Close()
		logged.Stderr = stderr
	}
	observe(ctx, &logged, o)

	shown := map[string]transcript.Tool{}
	l.ReadStream(func(s transcript.Step) { shown[s.ID] = s.Tool })
	var (
		total    record.Usage
		commands []record.UnshownCall
		counted  = map[codexstream.Usage]bool{} // a count may be repeated, and a subagent's rollout may repeat its parent's
		alike    = err == nil                   // the adapter showed the calls that "codex exec" would have
	)
	for _, name := range l.Logs(".codex/sessions") {
		whole := cli.ReadLog(l, name, func(e *adapterRecord) {
			switch p := &e.Payload; {
			case p.Type == "token_count" && !counted[p.Info.Total]:
				counted[p.Info.Total] = true
				total.Add(p.Info.Last.Split())
			case p.Type != "item_completed" || shown[p.Item.ID] == "":
			case p.Item.Type == "CommandExecution" && shown[p.Item.ID] != transcript.ToolBash:
				commands = append(commands, record.UnshownCall{ID: p.Item.ID, Command: string(p.Item.Command)})
			default:
				alike = alike && (slices.Contains(printedItems, p.Item.Type) || p.Item.Type == "SubAgentActivity")
			}
		})
		if !whole {
			return
		}
	}
	if alike && o.Unshown != nil {
		o.Unshown = append(o.Unshown, commands...)
	} else {
		o.Unshown = nil
	}
	if o.Usage == nil { // older releases log only these counts
		o.Usage, o.UsageInferred = transcript.KnownUsage(total), true
	}
}
