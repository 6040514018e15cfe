package claude

import (
	"context"
	"encoding/json"

	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// reportRetries asks the adapter to tell of retries, which go on for minutes even with a bad key.
var reportRetries = map[string]json.RawMessage{"claudeCode": []byte(`{"emitRawSDKMessages": [{"type": "system", "subtype": "api_retry"}]}`)}

// startACP has every permission asked for. In the adapter's own default
// mode a second model decides, at many times the cost of the run.
func startACP(l *cli.Launch) error {
	l.Config["permissions"] = cli.Settings{"defaultMode": "default", "disableAutoMode": "disable"}
	if l.Model != "" {
		l.Config["model"] = l.Model // to change it later takes a request that no total has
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
