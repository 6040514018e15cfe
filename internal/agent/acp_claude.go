package agent

import (
	"context"

	"github.com/coder/acp-go-sdk"

	"github.com/bench/bench/record"
)

// claudeRetries asks the adapter to tell of retries, which go on for minutes even with a bad key.
var claudeRetries = acp.Meta{"claudeCode": []byte(`{"emitRawSDKMessages": [{"type": "system", "subtype": "api_retry"}]}`)}

// startClaudeACP has every permission asked for. In the adapter's own default
// mode a second model decides, at many times the cost of the run.
func startClaudeACP(l *launch) error {
	l.config["permissions"] = settings{"defaultMode": "default", "disableAutoMode": "disable"}
	if l.Model != "" {
		l.config["model"] = l.Model // to change it later takes a request that no total has
	}
	return nil
}

func observeClaudeACP(_ context.Context, l *launch, o *record.Observed) {
	logged := readClaudeLogs(l)
	o.Rounds, o.Model = logged.Rounds, logged.Model
	if stream := l.streamTrace(); stream.Usage == nil || stream.UsageInferred {
		o.Usage, o.UsageInferred = logged.Usage, true
	}
}
