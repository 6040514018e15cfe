package schedule

import (
	"fmt"
	"strings"

	"github.com/bench/bench/record"
)

// describeRun gives a finished run's status and main figures for the log.
func describeRun(run *record.Run) string {
	parts := []string{DescribeStop(run)}
	for _, figure := range []struct {
		metric record.Metric
		format string
	}{{record.Score, "score %.2f"}, {record.Tokens, "%.0f tokens"}, {record.Seconds, "%.1f s"}} {
		if v, ok := run.Metrics[figure.metric]; ok {
			parts = append(parts, fmt.Sprintf(figure.format, v))
		}
	}
	return strings.Join(parts, ", ")
}

// DescribeStop says how a run ended, and why if it is left out of the results.
func DescribeStop(run *record.Run) string {
	text := string(run.Status)
	if run.Cause != "" {
		text += " (" + string(run.Cause) + ")"
	}
	if run.Detail != "" && !run.Counts() {
		text += ": " + run.Detail
	} else if run.Status == record.Incomplete {
		text += ": the agent's output ends without a final event"
	}
	return text
}

func describeAgent(a record.Agent) string { return strings.TrimSpace(a.Name + " " + a.Model) }
