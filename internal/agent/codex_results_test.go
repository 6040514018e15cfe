package agent

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bench/bench/record"
)

// The real program logs the cancelled call only now and then.
func TestCodexCallCancelledWithItsScriptIsNoError(t *testing.T) {
	failure := func(tool, id string) string {
		return fmt.Sprintf("INFO codex_otel.trace_safe: seq=1 tool_name=%s tool_namespace=functions call_id=%s success=false x conversation.id=t\n", tool, id)
	}
	stderr := failure("view_image", "exec-1") + "ERROR codex_core::tools::router: error=no image\n" +
		failure("exec", "a") + failure("exec_command", "exec-2")
	calls := codexCalls{results: readCodexResults(strings.NewReader(stderr))}
	calls.read(&codexCall{Type: "custom_tool_call", CallID: "a", Name: "exec"})
	calls.read(&codexCall{Type: "custom_tool_call_output", CallID: "a", Output: "Script failed\nScript error:\nno image"})
	same(t, "calls", calls.finish("t"), []record.UnshownCall{{Name: "view_image", Outcome: record.Failed, Error: "no image"}})
}
