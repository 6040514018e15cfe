package codex

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bench/bench/record"
)

// The real program logs the cancelled call only now and then.
func TestCodexCallCancelledWithItsScriptIsNoError(t *testing.T) {
	failedCall := func(tool, id string) string {
		return fmt.Sprintf("INFO codex_otel.trace_safe: seq=1 tool_name=%s tool_namespace=functions call_id=%s success=false x conversation.id=t\n", tool, id)
	}
	stderr := failedCall("view_image", "exec-1") + "ERROR codex_core::tools::router: error=no image\n" +
		failedCall("exec", "a") + failedCall("exec_command", "exec-2")
	calls := callFinder{results: readResults(strings.NewReader(stderr))}
	calls.read(&loggedCall{Type: "custom_tool_call", CallID: "a", Name: "exec"})
	calls.read(&loggedCall{Type: "custom_tool_call_output", CallID: "a", Output: "Script failed\nScript error:\nno image"})
	same(t, "calls", calls.finish("t"), []record.UnshownCall{{Name: "view_image", Outcome: record.Failed, Error: "no image"}})
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
