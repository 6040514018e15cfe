package agent

import (
	"context"
	"path"
	"slices"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// codexAdapterLog is where the adapter puts Codex's stderr, among other things.
const codexAdapterLog = ".codex/adapter/app-server.log"

// startCodexACP gives Codex the freedom that it has as the agent "codex". Its own
// sandbox may not start inside ours, and by default a second model reviews its calls.
func startCodexACP(l *launch) error {
	l.config["sandbox_mode"] = "danger-full-access"
	l.setenv("INITIAL_AGENT_MODE", "agent-full-access")
	l.setenv("APP_SERVER_LOGS", l.home(path.Dir(codexAdapterLog)))
	logCodexErrors(l)
	if l.Model != "" {
		l.config["model"] = l.Model // later, it takes only the models that it knows
	}
	if key := l.getenv("CODEX_API_KEY"); key != "" { // which only "codex exec" reads
		return l.writeSettings(".codex/auth.json", settings{"OPENAI_API_KEY": key})
	}
	return nil
}

// codexAdapterRetry is codexRetry for the stderr that the adapter keeps to itself.
func (l *launch) codexAdapterRetry(string) string {
	log, err := l.open(codexAdapterLog)
	if err != nil {
		return ""
	}
	defer log.Close()
	return codexRetry(tail(log))
}

// A codexEvent is a line of a rollout, as far as only an adapter's run needs it.
type codexEvent struct {
	Payload struct {
		Type string
		Item struct {
			Type, ID string
			Command  commandLine
		}
		Info struct {
			Total codexUsage `json:"total_token_usage"`
			Last  codexUsage `json:"last_token_usage"`
		}
	}
}

func observeCodexACP(ctx context.Context, l *launch, o *record.Observed) {
	logged := *l
	stderr, err := l.open(codexAdapterLog)
	if err == nil {
		defer stderr.Close()
		logged.Stderr = stderr
	}
	observeCodex(ctx, &logged, o)

	shown := map[string]transcript.Tool{}
	l.readStream(func(s transcript.Step) { shown[s.ID] = s.Tool })
	var (
		total    record.Usage
		commands []record.UnshownCall
		counted  = map[codexUsage]bool{} // a count may be repeated, and a subagent's rollout may repeat its parent's
		alike    = err == nil            // the adapter showed the calls that "codex exec" would have
	)
	for _, name := range l.logs(".codex/sessions") {
		whole := readLog(l, name, func(e *codexEvent) {
			switch p := &e.Payload; {
			case p.Type == "token_count" && !counted[p.Info.Total]:
				counted[p.Info.Total] = true
				total.Add(p.Info.Last.usage())
			case p.Type != "item_completed" || shown[p.Item.ID] == "":
			case p.Item.Type == "CommandExecution" && shown[p.Item.ID] != transcript.ToolBash:
				commands = append(commands, record.UnshownCall{ID: p.Item.ID, Command: string(p.Item.Command)})
			default:
				alike = alike && (slices.Contains(codexPrinted, p.Item.Type) || p.Item.Type == "SubAgentActivity")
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
		o.Usage, o.UsageInferred = known(total), true
	}
}
