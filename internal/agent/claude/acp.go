package claude

import (
	"context"
	"encoding/json"

	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// reportRetries asks the adapter to pass on Claude Code's retry events. Without them, a bad
// key would be retried in silence for minutes.
var reportRetries = map[string]json.RawMessage{"claudeCode": []byte(`{"emitRawSDKMessages": [{"type": "system", "subtype": "api_retry"}]}`)}

// startACP makes the adapter ask us for each permission. In its own default mode a second
// model decides, at many times the cost of the run.
func startACP(l *cli.Launch) error {
	l.Config["permissions"] = cli.Settings{"defaultMode": "default", "disableAutoMode": "disable"}
	if l.Model != "" {
		// Choosing the model after the session starts costs a request that no total includes.
		l.Config["model"] = l.Model
	}
	return nil
}

func observeACP(_ context.Context, l *cli.Launch, o *record.Observed) {
	logged := readLogs(l)
	o.Rounds, o.Model = logged.Rounds, logged.Model
	if stream := l.StreamTrace(); stream.Usage == nil || stream.Accuracy.Usage != transcript.Exact {
		o.Usage, o.UsageInferred = logged.Usage, true
	}
}
